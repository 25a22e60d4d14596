"""R's kinds of value, and the rules that convert, sort, recycle and index them."""
