"""The rules of Spin til Dawn, as kernels and the records that they read."""
