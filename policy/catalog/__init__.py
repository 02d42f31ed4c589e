"""What is known of programs and variables: the schema of an entry, and its look-up."""
