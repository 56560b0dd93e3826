"""Terms written as plain Python functions, and the trials that any outside term must pass."""
