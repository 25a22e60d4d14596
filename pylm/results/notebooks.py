"""What results need of their HTML in a notebook."""

# A notebook would otherwise typeset whatever stands between two dollar signs.
NOT_TYPESET = "tex2jax_ignore mathjax_ignore"
