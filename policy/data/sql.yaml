# What the reader of SQL knows. All words are in lower case.

# Only these may stand before a parenthesis in a statement that is judged to be read-only.
keywords: >
  all and any array as between by case cube distinct else except exists filter from group grouping
  having ilike in intersect interval is join lateral like limit materialized not offset on or over
  rollup row select sets some then union using values when where
  char character decimal numeric time timestamp timestamptz varchar
functions: >
  abs age array_agg array_length array_to_string ascii avg bool_and bool_or btrim cardinality cast
  ceil ceiling char_length chr coalesce concat concat_ws convert count cume_dist curdate
  current_database current_schema database date date_add date_format date_part date_sub date_trunc
  datediff datetime day decode dense_rank encode exp extract first_value floor format from_unixtime
  generate_series glob greatest group_concat hex hour if ifnull iif initcap instr json json_agg
  json_array json_array_elements json_array_length json_build_object json_each json_extract
  json_group_array json_group_object json_length json_object json_tree json_type json_unquote
  json_valid jsonb_agg jsonb_array_elements jsonb_array_elements_text jsonb_array_length
  jsonb_build_object jsonb_each jsonb_each_text jsonb_object_keys jsonb_pretty jsonb_typeof
  julianday lag last_value lead least left length ln log lower lpad ltrim max md5 min minute mod
  month now nth_value ntile nullif octet_length percent_rank percentile_cont percentile_disc
  position power printf quote rand random rank regexp_match regexp_matches regexp_replace replace
  reverse right round row_number row_to_json rpad rtrim sign split_part sqlite_version sqrt stddev
  strftime string_agg string_to_array strpos substr substring substring_index sum timestampdiff
  to_char to_date to_json to_jsonb to_regclass to_timestamp total trim trunc typeof unicode
  unix_timestamp unixepoch unnest upper variance version year
  pg_database_size pg_get_constraintdef pg_get_indexdef pg_get_viewdef pg_indexes_size
  pg_is_in_recovery pg_relation_size pg_size_pretty pg_table_size pg_total_relation_size pg_typeof
  pragma_foreign_key_list pragma_index_info pragma_index_list pragma_table_info

# No such statement holds one of these, even in quotes, which SQLite takes for a name's too.
# They are tables that read files, change the database or hold passwords.
tables: fsdir zipfile pragma_optimize pragma_incremental_vacuum pragma_wal_checkpoint pg_authid pg_shadow pg_user_mapping* mysql

# PostgreSQL reads `x.f` as `f(x)`, so none of these may be a column after a dot.
hidden_calls: pg_* lo_* loread nextval setseed current_setting dblink* ts_stat brin_* gin_*

# SQLite's pragmas that only report, whether or not they are given a table.
pragmas: >
  collation_list compile_options database_list foreign_key_check foreign_key_list freelist_count
  function_list index_info index_list index_xinfo integrity_check page_count quick_check table_info
  table_list table_xinfo
# And those that do so when they are given nothing.
settings: application_id encoding foreign_keys journal_mode page_size schema_version user_version

# The clients' own commands, with their `.` or `\` left off.
dot-harmless: >
  databases dbinfo dump exit fullschema header headers indexes indices mode nullvalue quit schema
  separator show tables timeout timer width
dot-shell: shell system
dot-read: import read restore
dot-write: backup clone once output save
backslash-harmless: a conninfo d d+ d[a-zA-Z]* l l+ list q sf sv t timing x z
backslash-shell: "!"
backslash-read: . i include include_relative ir
backslash-write: g o out w write
