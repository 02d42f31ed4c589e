# Tools that exist to release something. Package managers are with their languages.

semantic-release release-it np:
  risk: publish
  flags: -d|--dry-run --noop --preview --no-ci --ci --help --version
  forms: [{when: --dry-run --noop --preview --help --version, risk: none}]
  examples:
    - semantic-release => execute semantic-release [publish]
    - release-it --dry-run => execute release-it

changeset changesets lerna rush jsr vsce ovsx flit maturin wasm-pack oras ko clasp buildah buf snapcraft expo docusaurus hugo swa deployctl:
  subcommands:
    publish upload push deploy: {risk: publish, flags: --dry-run, forms: [{when: --dry-run, risk: none}]}
    unpublish: {risk: data-loss}
  examples:
    - changeset publish => execute changeset publish [publish]
    - maturin develop => execute maturin develop

goreleaser:
  risk: publish
  inherit: true
  flags: --snapshot --clean --help --version
  forms: &snapshot [{when: --snapshot --help --version, risk: none}]
  subcommands:
    release publish: {risk: publish, forms: *snapshot}
  examples:
    - goreleaser release --clean => execute goreleaser release [publish]
    - goreleaser release --snapshot --clean => execute goreleaser release
    - goreleaser check => execute goreleaser check

dart flutter:
  subcommands:
    pub:
      subcommands:
        publish: {risk: publish, flags: -n|--dry-run, forms: [{when: --dry-run, risk: none}]}
  examples:
    - dart pub publish => execute dart pub publish [publish]

pod:
  subcommands:
    trunk repo: {subcommands: {push: {risk: publish}, delete: {risk: data-loss}}}
  examples:
    - pod trunk push => execute pod trunk push [publish]

nuget choco cabal stack luarocks conan rebar3 gleam:
  subcommands:
    push upload publish: &publishes {risk: publish}
    hex: {subcommands: {publish: *publishes}}
    delete: {risk: data-loss}
  examples:
    - nuget push a.nupkg => execute nuget push [publish]

eas eas-cli:
  subcommands:
    submit update update:republish: {risk: publish}
    build deploy: {flags: --auto-submit --prod, forms: [{when: --auto-submit --prod, risk: publish}]}
    '*:delete': {risk: data-loss}
  examples:
    - eas submit -p ios => execute eas submit [publish]

fastlane:
  verb_operands: 1
  operands: [{'deliver|supply|pilot|release|deploy|beta|upload_to_\w+': 'publish?', nuke: 'data-loss?', '.*': mention}]
  examples:
    - fastlane ios release => execute fastlane ios [publish]

hf huggingface-cli:
  subcommands:
    upload upload-large-folder: {risk: publish}
    repo repos repo-files: {subcommands: {delete: {risk: data-loss}}}
    auth: {subcommands: {token: {risk: secret}}}
  examples:
    - hf upload acme/model => execute hf upload [publish]

skopeo crane:
  subcommands:
    push: {risk: publish}
    delete: {risk: data-loss}
    auth: {subcommands: {get token: {risk: secret}}}
  examples:
    - crane delete example.com/a => execute crane delete [data-loss]

gh-pages ghp-import surge:
  risk: publish
  examples:
    - gh-pages -d dist => execute gh-pages [publish]

# These take several jobs, or a group before the job: `setup.py sdist upload`.
setup.py ansible-galaxy release-plz jreleaser:
  verb_operands: 1
  operands: [{'upload|publish|release|full-release': 'publish?', '.*': mention}]
  examples:
    - python setup.py sdist upload => execute python setup.py [publish], read setup.py
