"""The rules of the duel, as kernels and the records that they read."""
