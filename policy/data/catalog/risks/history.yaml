# Tools beside git that rewrite history or discard work. Each use is an `execute`.

git-filter-repo git_filter_repo bfg bfg.jar bfg-*.jar:
  risk: data-loss
  flags: --analyze --dry-run --version
  forms: [{when: --analyze --dry-run --version, risk: none}]
  examples:
    - git-filter-repo --invert-paths --path data => execute git-filter-repo [data-loss]
    - git-filter-repo --analyze => execute git-filter-repo
    - java -jar bfg.jar --delete-files a => execute java bfg.jar [data-loss], read bfg.jar

hg sl svn:
  subcommands:
    revert strip purge|clean rollback: {risk: data-loss}
    update|up|goto: {flags: -C|--clean, forms: [{when: --clean, risk: data-loss}]}
    cleanup: {flags: --remove-unversioned, forms: [{when: --remove-unversioned, risk: data-loss}]}
  examples:
    - hg update -C => execute hg update [data-loss]

dvc:
  subcommands:
    gc destroy: {risk: data-loss}
  examples:
    - dvc gc -w => execute dvc gc [data-loss]

gt:
  subcommands:
    merge: {risk: publish}
    delete: {risk: data-loss}
  examples:
    - gt merge => execute gt merge [publish]
