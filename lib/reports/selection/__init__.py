"""The model behind ``selection_report``.

    reading_i ~ p(· | θ_i)                 counts, measured with a stated s.d., or with retests
    link(θ_i) ~ g(· | w_i, covariates_i)   a prior whose centre and spread follow precision, w

In reading order: ``likelihood`` and its three sorts, ``counts``, ``measured`` and ``retests``;
``prior`` and ``grid``; ``model``, which fits one shape of prior; and ``posterior``, which averages
over the shapes. ``study``, ``results`` and ``league`` put that in the readings' own units.
"""
