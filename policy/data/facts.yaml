# For each verb, the sources of each fact. The first source that has a value gives it.
#
#   --option            its values             $NAME       the variable
#   --one --other=TEXT  TEXT, if one is given  =TEXT       TEXT
#   first, second, each REGEX: its group, in those operands
#   file PATHS REGEX    its group, in the first file that has it; {name} is another entry's value
#   git WHAT            what git's own rules give, from the repository's files
#   mutations OPTIONS   `graphql/NAME` for each mutation in the `query` field that they give
#   unlisted, changed   an option that the catalog lacks; the call may have changed the fact
#   ?SOURCE             the fact is not known if that source has a value; `?` alone: never known
#
# `changes` lists the facts that a later command of the same call can no longer be sure of.

git:
  repository: [git origin]
git commit, git merge, git cherry-pick, git revert, git am, git reset:
  branch: [git head]
git pull:
  branch: ['?each (.*:.*)', git head]
git fetch:
  branch: ['?unlisted', 'each [^:/]*:(?:refs/heads/)?([^/:*][^:*]*)', '?each (.*/.*:.*|.*:.*\*.*)']
git pull, git fetch, git ls-remote:
  repository: ['?--all --multiple=', '?unlisted', git fetch-remote]
git clone:
  repository: ['first (?:https://|git@)git(?:hub|lab)\.com[/:]([\w.-]+/[\w.-]+?)(?:\.git)?/?', '?']
git push:
  branch: ['?--all --mirror --prune --recurse-submodules=', '?unlisted', git pushed]
  repository: ['?unlisted', git push-remote]
git rebase:
  branch: ['?--update-refs --root=', '?unlisted', second, git head]
git branch:
  branch: ['?--move -M --copy -C=', '?unlisted', each, git head]
git checkout:
  branch: [-b -B --orphan]
git switch:
  branch: [-c -C --orphan]
git update-ref, git filter-branch, git filter-repo:
  branch: ['?']
git switch, git checkout, git rebase, git bisect, git branch, git stash branch, git worktree:
  changes: [branch]
git config, git remote, git tag, git init, git clone, git symbolic-ref, git update-ref, git submodule, gh repo, glab repo, gh pr checkout, glab mr checkout:
  changes: [branch, repository]

gh, glab:
  repository: [&elsewhere '?--hostname', &named --repo, '?']
gh pr, gh issue, gh release, gh run, gh workflow, gh label:
  repository:
    - '?$GH_HOST'
    - '?unlisted'
    - 'each https://github\.com/([\w.-]+/[\w.-]+)/(?:pull|issues)/\d+(?:[/#?].*)?'
    - '?each (.*://.*|.*/.*#.*)'
    - *named
    - $GH_REPO
    - git forge
gh issue transfer:
  repository: ['?']
gh repo:
  repository: ['?$GH_HOST', 'first (?:https://github\.com/)?([\w.-]+/[\w.-]+)', '?first', $GH_REPO, git forge]
gh api:
  repository:
    - *elsewhere
    - '?$GH_HOST'
    - '?first (.*(?:\.\.|%|\\).*)'
    - 'first /?repos/([\w.-]+/[\w.-]+)(?:[/?].*)?'
    - '?first (?!/?repos/(?:\{owner\}/\{repo\}|:owner/:repo)(?:/|$))(.*)'
    - $GH_REPO
    - git forge
  endpoint: ['?unlisted', 'first /?repos/[^/?#]+/[^/?#]+/([\w-]+(?:/[\w-]+)*)/?', '?']
gh api graphql:
  repository: ['?']
  endpoint: ['?unlisted', '?--input', '?each', mutations -f -F, =graphql]
glab mr, glab issue, glab ci, glab release:
  repository: ['?$GITLAB_HOST', '?unlisted', '?each (.*://.*)', *named, git forge]

kubectl, oc:
  files: &kubeconfig [--kubeconfig, $KUBECONFIG, =~/.kube/config]
  context:
    - '?--server --cluster --user'
    - --context
    - &current 'file {files} ^(?:current-context|\s*"current-context"): *["'']?([^\s"'',]+)'
    - '?'
helm:
  files: *kubeconfig
  context: ['?--kube-apiserver', '?$HELM_KUBEAPISERVER', --kube-context, $HELM_KUBECONTEXT, *current, '?']
docker, docker-compose:
  folder: [--config, $DOCKER_CONFIG, =~/.docker]
  context:
    - '?--host'
    - --context
    - '?$DOCKER_HOST'
    - $DOCKER_CONTEXT
    - 'file {folder}/config.json "currentContext"\s*:\s*"([^"]+)"'
    - =default
aws:
  context: [--profile, '?changed', '?$AWS_ACCESS_KEY_ID', $AWS_PROFILE, $AWS_DEFAULT_PROFILE, =default]
gcloud:
  folder: [$CLOUDSDK_CONFIG, =~/.config/gcloud]
  name: [--configuration, $CLOUDSDK_ACTIVE_CONFIG_NAME, 'file {folder}/active_config (\S+)', =default]
  context:
    - '?--flags-file'
    - --project
    - $CLOUDSDK_CORE_PROJECT
    - 'file {folder}/configurations/config_{name} ^project *= *(\S+)'
    - '?'
kubectl config, oc config, oc login, oc project, docker context, gcloud config, gcloud container, aws eks, aws configure, az aks, kind, minikube, colima, k3d, direnv, source, .:
  changes: [context]
# Its options can unset any variable.
env:
  changes: [context, repository]

curl:
  method:
    - '?unlisted'
    - '?--config'
    - --request
    - --upload-file=PUT
    - --form --form-string=POST
    - --head=HEAD
    - --get=GET
    - --data --data-ascii --data-binary --data-raw --data-urlencode --json=POST
    - =GET
wget:
  method: ['?unlisted', '?--config --execute', --method, --post-data --post-file=POST, =GET]
ssh:
  port: [-p]
scp, sftp:
  port: [-P]
nc, telnet:
  port: ['?unlisted', 'second (\d+)']
