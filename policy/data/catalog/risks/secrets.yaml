# Secret stores and credential helpers. Each use is an `execute`; these entries add its risk.

vault bao:
  clusters: false
  subcommands:
    read unwrap login: &shows {risk: secret}
    delete: &loses {risk: data-loss}
    kv: {subcommands: {get: *shows, delete destroy: *loses, metadata: {subcommands: {delete: *loses}}}}
    print token: {subcommands: {token create lookup: *shows, revoke: &stops {risk: disruption}}}
    secrets auth: {subcommands: {disable: *loses}}
    operator: {subcommands: {init: *shows, seal: *stops}}
  examples:
    - vault kv get -field=key app => execute vault kv get [secret]
    - vault kv list app => execute vault kv list

op:
  subcommands:
    read inject: {risk: secret, options: {-o|--out-file: mention}, forms: [{when: --out-file, risk: none}]}
    signin: {risk: secret}
    item document vault: {subcommands: {get: {risk: secret}, delete|remove|rm: {risk: data-loss}}}
    run: {relays: any}
  examples:
    - op read op://app/db/password => execute op read [secret]

bw bws rbw lpass keepassxc-cli keyring secret-tool kwallet-query envchain:
  subcommands:
    get show export lookup search unlock: &shows {risk: secret}
    list: {subcommands: {items: *shows}}
    secret: {subcommands: {get list: *shows, delete: &loses {risk: data-loss}}}
    delete del rm remove clear: *loses
  examples:
    - secret-tool lookup service app => execute secret-tool lookup [secret]

pass gopass:
  subcommands:
    ls|list find|search init insert|add edit git mv cp sync help version: {}
    rm|remove|delete: {risk: data-loss}
    # `show`, `grep`, `generate`, or the name of an entry.
    '*': {risk: secret}
  examples:
    - pass show mail => execute pass show [secret]
    - pass mail => execute pass mail [secret]
    - pass ls => execute pass ls

doppler infisical:
  subcommands:
    secrets:
      risk: secret
      flags: --only-names
      options: {-p|--project -c|--config --env: text}
      forms: [{when: --only-names, risk: none}]
      subcommands: {get download substitute: &shows {risk: secret}, delete: &loses {risk: data-loss}}
    export: *shows
    configure: {risk: secret, subcommands: {get debug: *shows}}
    projects configs environments: {subcommands: {delete: *loses}}
    run: {relays: any}
  examples:
    - doppler secrets => execute doppler secrets [secret]
    - doppler run -- printenv => execute doppler run [secret]
    - doppler run -- npm test => execute doppler run

chamber aws-vault teller berglas:
  subcommands:
    read export env show access: {risk: secret}
    delete remove: {risk: data-loss}
    exec run: {relays: any}
  examples:
    - aws-vault exec prod -- terraform apply => execute aws-vault exec [data-loss]

dotenv dotenvx dotenv-cli env-cmd cross-env:
  relays: any
  subcommands:
    get list keypair: {risk: secret}
  examples:
    - dotenv -- prisma migrate reset => execute dotenv prisma [data-loss]
    - cross-env CI=1 jest env => execute cross-env
    - dotenvx get => execute dotenvx get [secret]

sops:
  inherit: true
  flags: -d|--decrypt -i|--in-place
  options: {--output: mention}
  operands: [mention]
  forms: [{when: --decrypt, unless: --in-place --output, risk: secret}]
  subcommands:
    decrypt: {forms: [{unless: --in-place --output, risk: secret}]}
    exec-env exec-file: {relays: any}
  examples:
    - sops -d a.yaml => execute sops [secret]
    - sops -d -i a.yaml => execute sops

age rage:
  flags: -d|--decrypt
  options: {-o|--output: mention}
  forms: [{when: --decrypt, unless: --output, risk: secret}]
  examples:
    - age -d a.age => execute age [secret]

ansible-vault:
  subcommands:
    view: {risk: secret}
    decrypt: {options: {--output: {'-|/dev/stdout': secret, '.*': mention}}}
  examples:
    - ansible-vault view a.yml => execute ansible-vault view [secret]

docker-credential-* git-credential-* git-credential:
  subcommands:
    get fill: {risk: secret}
    erase reject: {risk: data-loss}
  examples:
    - docker-credential-desktop get => execute docker-credential-desktop get [secret]

gke-gcloud-auth-plugin aws-iam-authenticator kubelogin:
  risk: secret
  examples:
    - gke-gcloud-auth-plugin => execute gke-gcloud-auth-plugin [secret]

kubeadm wg:
  subcommands:
    token: {subcommands: {create list: &shows {risk: secret}}}
    showconf: *shows
    reset: {risk: data-loss}
  examples:
    - wg showconf wg0 => execute wg showconf [secret]
