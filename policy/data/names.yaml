# Replacing or deleting such a file loses data that no repository holds.
irreplaceable_files: >
  .env .env.* *.env .dev.vars .dev.vars.* id_rsa id_dsa id_ecdsa id_ed25519 *.key *.pem *.p12 *.pfx
  *.jks *.keystore *.kdbx *.db *.db3 *.sqlite *.sqlite3 *.duckdb *.rdb *.mdb *.accdb *.tfstate
example_files: >
  *.example *.sample *.template *.dist *.defaults *.schema example.env sample.env thumbs.db

# The first verb in a tool's name says what it does: `delete_page`, but `list_delete_jobs`.
deleting_verbs: delete destroy drop remove purge truncate wipe erase rm rmdir flush reset terminate
looking_verbs: get list read search find describe show count check preview drag
