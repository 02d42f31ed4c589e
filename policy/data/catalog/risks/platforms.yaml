# Hosted platforms and deployment tools. Each use is an `execute`; these entries add its risk.
# A deploy is `publish` unless it is a preview or a dry run.

vercel vc:
  inherit: true
  flags: --prod|--production -y|--yes
  options: {-t|--token -S|--scope --cwd: mention, --target: text}
  forms: &production
    - {when: --prod, risk: publish}
    - {options: {--target: {production: publish, '.*': text}}}
  subcommands:
    promote rollback redeploy: &publishes {risk: publish}
    remove|rm: &loses {risk: data-loss}
    alias: {subcommands: {set: *publishes, remove|rm: *loses}}
    rolling-release|rr: {subcommands: {start approve complete: *publishes}}
    env: {subcommands: {remove|rm: *loses, pull: {operands: [write]}, run: {relays: any}}}
    project|projects domains dns certs blob integration: {subcommands: {remove|rm del: *loses}}
    build pull dev list|ls logs inspect: {}
    # `deploy`, or the folder to deploy.
    '*': {forms: *production}
  examples:
    - vercel --prod => execute vercel [publish]
    - vercel deploy --target=production => execute vercel deploy [publish]
    - vercel deploy => execute vercel deploy
    - vercel build --prod => execute vercel build
    - vercel env rm KEY => execute vercel env remove [data-loss]

netlify ntl netlify-cli:
  subcommands:
    deploy: {flags: -p|--prod --prod-if-unlocked, forms: [{when: --prod --prod-if-unlocked, risk: publish}]}
    '*:delete env:unset env:remove': {risk: data-loss}
    env:get env:list: {risk: secret}
  examples:
    - netlify deploy --prod => execute netlify deploy [publish]
    - netlify sites:delete => execute netlify sites:delete [data-loss]

railway:
  subcommands:
    up deploy redeploy: {risk: publish}
    down restart: {risk: disruption}
    delete|rm|remove: &loses {risk: data-loss}
    volume|volumes environment|env service project: {subcommands: {delete|rm|remove: *loses}}
    variables|variable|vars:
      risk: secret
      options: {--set -s|--service -e|--environment: text}
      forms: [{when: --set, risk: none}]
      subcommands: {list|ls: {risk: secret}, delete|rm|remove: *loses}
    run ssh: {relays: any}
  examples:
    - railway volume delete => execute railway volume delete [data-loss]
    - railway variables => execute railway variables [secret]
    - railway run npx prisma migrate reset => execute railway run [data-loss]

supabase:
  subcommands:
    db:
      subcommands:
        reset: &loses {risk: data-loss}
        query: {operands: [&statements {'(?i).*\b(?:DROP|TRUNCATE)\b.*|(?!.*\bWHERE\b).*\bDELETE\s+FROM\b.*': 'data-loss?', '.*': text}], input: *statements}
        push: {risk: publish, flags: --dry-run --linked --local, forms: [{when: --dry-run --local, risk: none}]}
    migration|migrations: {subcommands: {down: *loses}}
    stop: {flags: --no-backup, forms: [{when: --no-backup, risk: data-loss}]}
    projects branches functions storage secrets:
      subcommands: {delete rm unset: *loses, deploy: {risk: publish}, api-keys get: {risk: secret}}
  examples:
    - supabase db reset --linked => execute supabase db reset [data-loss]
    - supabase projects api-keys => execute supabase projects api-keys [secret]

firebase firebase-tools:
  subcommands:
    deploy: {risk: publish, flags: --dry-run, options: {--only: text}, forms: [{when: --dry-run, risk: none}]}
    hosting:clone: {risk: publish}
    hosting:disable: {risk: disruption}
    '*:delete *:bulkdelete *:remove *:destroy *:prune database:set': {risk: data-loss}
    '*:secrets:access functions:config:get login:ci': {risk: secret}
  examples:
    - firebase firestore:delete --all-collections => execute firebase firestore:delete [data-loss]
    - firebase deploy --only hosting => execute firebase deploy [publish]

wrangler:
  subcommands:
    deploy publish rollback: &deploys
      risk: publish
      flags: --dry-run --minify
      options: {-e|--env --outdir -c|--config: mention}
      forms: [{when: --dry-run, risk: none}]
    delete: &loses {risk: data-loss}
    auth: {subcommands: {token: {risk: secret}}}
    d1:
      subcommands:
        delete: *loses
        time-travel: {subcommands: {restore: *loses}}
        execute:
          options: {--command: {'(?i).*\b(?:DROP|TRUNCATE)\b.*|(?!.*\bWHERE\b).*\bDELETE\s+FROM\b.*': 'data-loss?', '.*': text}}
    kv kv:* r2 pages versions queues secret vectorize hyperdrive workflows:
      subcommands:
        deploy publish: *deploys
        delete purge: *loses
        key namespace bulk bucket object project deployment secret: {subcommands: {delete: *loses}}
  examples:
    - wrangler deploy --dry-run => execute wrangler deploy
    - wrangler pages deploy dist => execute wrangler pages deploy [publish]
    - wrangler r2 bucket delete a => execute wrangler r2 bucket delete [data-loss]
    - wrangler d1 execute app --command 'DROP TABLE a' => execute wrangler d1 execute [data-loss]

serverless sls aws-cdk sst sam amplify ampx copilot eb chalice zappa azd:
  subcommands:
    deploy publish push rollback up: {risk: publish}
    remove delete destroy down terminate undeploy: &loses {risk: data-loss}
    app env svc job sandbox: {subcommands: {delete remove: *loses, deploy: {risk: publish}, get-values: {risk: secret}}}
    secret|secrets: {subcommands: {list get: {risk: secret}, remove: *loses}}
    printenv: {risk: secret}
  examples:
    - sls remove --stage prod => execute sls remove [data-loss]
    - sam deploy => execute sam deploy [publish]
    - sam build => execute sam build

convex:
  subcommands:
    deploy: {risk: publish, flags: --dry-run, forms: [{when: --dry-run, risk: none}]}
    import: {flags: --replace --replace-all, forms: [{when: --replace --replace-all, risk: data-loss}]}
    env: {subcommands: {get list: {risk: secret}, remove|rm|unset: {risk: data-loss}}}
  examples:
    - convex import --replace a.zip => execute convex import [data-loss]

neon neonctl:
  subcommands:
    connection-string|cs: {risk: secret}
    projects|project branches|branch databases|database|db roles|role:
      subcommands: {delete reset restore: {risk: data-loss}}
  examples:
    - neonctl branches reset dev --parent => execute neonctl branches reset [data-loss]

turso:
  subcommands:
    db group org:
      subcommands:
        destroy: {risk: data-loss}
        tokens: &tokens {subcommands: {create mint: {risk: secret}, invalidate revoke: {risk: disruption}}}
        shell: {operands: [text, {'(?i).*\b(?:DROP|TRUNCATE)\b.*|(?!.*\bWHERE\b).*\bDELETE\s+FROM\b.*': 'data-loss?', '.*': text}]}
    auth: {subcommands: {token: {risk: secret}, api-tokens: *tokens}}
  examples:
    - turso db destroy app -y => execute turso db destroy [data-loss]

pscale:
  subcommands:
    database|db branch backup keyspace: {subcommands: {delete|rm: {risk: data-loss}}}
    deploy-request|dr: {subcommands: {deploy: {risk: publish}}}
    password service-token: {subcommands: {create: {risk: secret}, delete: {risk: data-loss}}}
  examples:
    - pscale branch delete app main => execute pscale branch delete [data-loss]

# Clients of the form `PROGRAM GROUP… ACTION`, with too many groups to name.
doctl hcloud linode-cli vultr-cli scw civo oci ibmcloud openstack exo render koyeb upstash eksctl kops databricks modal sanity appwrite temporal nats rpk cf:
  verb_operands: 2
  operands:
    - 'delete|destroy|terminate|rebuild|rm|remove|purge|(?:bulk-)?delete-[\w-]+': data-loss?
      'reboot|power-?off|shutdown|power-cycle|restart': disruption?
      'deploy|deploys?-create|create-deployment': publish?
      'connection|creds-view|kubeconfig-view|token|docker-config': secret?
      '.*': mention
  examples:
    - doctl compute droplet delete web => execute doctl compute droplet [data-loss]
    - doctl compute droplet get "$id" => execute doctl compute droplet
    - eksctl delete cluster => execute eksctl delete cluster [data-loss]

argocd flux velero nomad consul skaffold helmfile tilt:
  subcommands:
    delete destroy uninstall: &loses {risk: data-loss}
    stop: &stops {risk: disruption}
    admin: {subcommands: {initial-password: {risk: secret}}}
    app appset proj cluster backup job kv volume:
      subcommands: {delete: *loses, stop: *stops, sync rollback: {risk: publish}}
  examples:
    - argocd app delete web => execute argocd app delete [data-loss]

kamal dokku:
  subcommands:
    deploy redeploy rollback: {risk: publish}
    remove *:destroy: {risk: data-loss}
    config config:show config:get config:export: {risk: secret}
    secrets: {subcommands: {print fetch extract: {risk: secret}}}
    run app: {relays: any}
  examples:
    - kamal deploy => execute kamal deploy [publish]

# Capistrano and Deployer name a stage too: `cap production deploy`.
cap mina dep vapor:
  verb_operands: 1
  operands: [{'deploy|(?:deploy:)?rollback': 'publish?', '.*': mention}]
  examples:
    - cap production deploy => execute cap production [publish]

vagrant multipass limactl lxc incus:
  subcommands:
    ssh: {options: {-c|--command: remote-words}}
    exec shell: {operands: [text, remote]}
    destroy delete purge factory-reset: {risk: data-loss}
  examples:
    - vagrant destroy -f => execute vagrant destroy [data-loss]

virsh:
  subcommands:
    undefine vol-delete vol-wipe pool-delete snapshot-delete snapshot-revert: {risk: data-loss}
    destroy shutdown reboot reset: {risk: disruption}
  examples:
    - virsh undefine web => execute virsh undefine [data-loss]

rclone:
  inherit: true
  flags: -n|--dry-run -P|--progress -v|--verbose
  subcommands:
    sync bisync delete deletefile purge cleanup dedupe: {risk: data-loss, forms: [{when: --dry-run, risk: none}]}
    config: {subcommands: {show dump: {risk: secret}}}
  examples:
    - rclone sync a store:b => execute rclone sync [data-loss]
    - rclone sync -n a store:b => execute rclone sync

s3cmd s5cmd mc azcopy b2:
  subcommands:
    rm del rb remove delete-*: {risk: data-loss}
    sync mirror:
      flags: --delete --delete-removed --remove --delete-destination?
      forms: [{when: --delete --delete-removed --remove --delete-destination, risk: data-loss}]
  examples:
    - s3cmd sync --delete-removed a s3://b => execute s3cmd sync [data-loss]

restic borg:
  subcommands:
    forget prune delete: {risk: data-loss, flags: -n|--dry-run, forms: [{when: --dry-run, risk: none}]}
  examples:
    - restic forget --keep-last 1 => execute restic forget [data-loss]

stripe:
  subcommands:
    delete: &loses {risk: data-loss}
    config: {flags: --list, forms: [{when: --list, risk: secret}]}
    '*s': {subcommands: {delete cancel: *loses}}
  examples:
    - stripe customers delete cus_1 => execute stripe customers delete [data-loss]

shopify:
  subcommands:
    theme app hydrogen:
      subcommands:
        publish deploy release: {risk: publish}
        push: {flags: -l|--live -a|--allow-live -p|--publish, forms: [{when: -l -a -p, risk: publish}]}
        delete: {risk: data-loss}
  examples:
    - shopify theme push --live => execute shopify theme push [publish]

nhost:
  subcommands:
    down: {flags: --volumes, forms: [{when: --volumes, risk: data-loss}]}
  examples:
    - nhost down --volumes => execute nhost down [data-loss]

func:
  subcommands:
    azure: {subcommands: {functionapp: {subcommands: {publish: {risk: publish}}}}}
  examples:
    - func azure functionapp publish app => execute func azure functionapp publish [publish]
