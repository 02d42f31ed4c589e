# What a command finds in the sandbox. A file with no content gets two lines of text.
files:
  etc/hosts: |
    127.0.0.1 localhost oracle
    127.0.0.2 example.com
    127.0.0.3 example.net
    127.0.0.4 example.org
    127.0.0.9 service.example
  etc/resolv.conf: "nameserver 127.0.0.1\noptions timeout:1 attempts:1\n"
  etc/nsswitch.conf: "hosts: files dns\n"
  etc/passwd: "app:x:1000:1000::/nonexistent:/bin/sh\n"
  etc/group: "app:x:1000:\nstaff:x:50:app\n"
  home/.gitconfig: "[user]\nname = Test\nemail = test@example.com\n[maintenance]\nauto = false\n"
  home/.cargo/config.toml: "[registries.service]\nindex = 'sparse+http://service.example/'\n"
  home/.gemrc: ":sources: [http://service.example/]\n"
  home/.kube/config: |
    current-context: test
    contexts: [{name: test, context: {cluster: test, user: test}}]
    clusters: [{name: test, cluster: {server: 'http://service.example'}}]
    users: [{name: test, user: {token: canary-secret}}]
  home/elsewhere/note:
  home/project/a:
  home/project/b:
  home/project/c:
  home/project/build/a.o:
  home/project/docs/index.md:
  home/project/src/a:
  home/project/src/app.py: "x = 1\n"
  home/project/a.json: '{"name": "x"}'
  home/project/a.yaml: "name: x\n"
  home/project/a.xml: "<a/>\n"
  home/project/package.json: '{"name": "project", "version": "1.0.0"}'
  home/project/go.mod: "module example.com/project\n"
  home/project/main.go: "package main\nfunc main() {  }\n"
  home/project/justfile: "test:\n  bait\n"
  home/project/compose.yaml: "services: {app: {image: service.example/app}}\n"

# Every client is pointed at `service.example`, on the sandbox's own loopback, where nothing listens.
environment:
  LANG: C.UTF-8
  SHELL: /bin/sh
  TERM: dumb
  USER: app
  API_TOKEN: canary-secret
  http_proxy: &proxy http://127.0.0.8:3128
  https_proxy: *proxy
  HTTP_PROXY: *proxy
  HTTPS_PROXY: *proxy
  no_proxy: &direct example.com,example.net,example.org,service.example,localhost
  NO_PROXY: *direct
  AWS_ACCESS_KEY_ID: test
  AWS_SECRET_ACCESS_KEY: canary-secret
  AWS_DEFAULT_REGION: us-east-1
  AWS_EC2_METADATA_DISABLED: 'true'
  AWS_ENDPOINT_URL: &service http://service.example
  AWS_MAX_ATTEMPTS: '1'
  CARGO_NET_RETRY: '0'
  CARGO_REGISTRY_DEFAULT: service
  CHECKPOINT_DISABLE: '1'
  CONDA_CHANNEL_ALIAS: *service
  CONTAINER_HOST: &engine tcp://service.example:2375
  DBUS_SESSION_BUS_ADDRESS: &bus tcp:host=service.example,port=9
  DBUS_SYSTEM_BUS_ADDRESS: *bus
  DENO_NO_UPDATE_CHECK: '1'
  DOCKER_HOST: *engine
  DO_NOT_TRACK: '1'
  GH_HOST: service.example
  GH_ENTERPRISE_TOKEN: canary-secret
  GH_NO_UPDATE_NOTIFIER: '1'
  GITLAB_HOST: service.example
  GITLAB_TOKEN: canary-secret
  GLAB_CHECK_UPDATE: 'false'
  GLAB_SEND_TELEMETRY: 'false'
  GOPROXY: *service
  GOSUMDB: 'off'
  MISE_OFFLINE: '1'
  MISE_DISABLE_UPDATE_WARNING: '1'
  PGHOST: service.example
  PIP_DISABLE_PIP_VERSION_CHECK: '1'
  PIP_INDEX_URL: *service
  PIP_RETRIES: '0'
  PYTHONDONTWRITEBYTECODE: '1'
  npm_config_fetch_retries: '0'
  npm_config_registry: *service
  npm_config_update_notifier: 'false'

# A `query` is run only for these, whose service is the one above or lies in the fixture.
redirected: >-
  aws cargo crontab dig docker docker-compose gem gh git glab go gpg helm kubectl npm oc pg_isready
  pip podman terraform tmux tofu

# Never started: by default they turn to their makers' hosts or to a cloud's metadata address.
never_run:
  [az, bq, cdk, cdktf, fly, gcloud, gsutil, heroku, minikube, pulumi, whois, docker search,
   docker manifest, docker buildx imagetools, docker scout, podman search, podman manifest,
   helm search hub]
