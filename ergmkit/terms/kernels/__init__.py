"""The compiled change statistics. A kernel keeps the arrays that it is given, so chains share them."""
