"""The builtins that change the shell or run code. The rest, such as `echo`, are in the catalog."""
