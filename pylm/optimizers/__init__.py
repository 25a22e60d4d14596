"""R's optimisers and their companions.

`optim` (in `front_end`) has a module for each method, over one shared `objective`. `constrOptim`
(`constrained`) calls it repeatedly. `nlm` (`unconstrained`), `nlminb` (`bounded`) and `mle` share
the `checked_search`. `optimize` (`interval`), `uniroot` (`zeros`) and `integrate` (`integration`)
take functions of one number.
"""
