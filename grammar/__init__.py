"""The Lark grammar of R expressions, installed as the package ``pylm_grammar``."""
