"""From variables to rows of a design: learn an encoding once, and replay it on any rows."""
