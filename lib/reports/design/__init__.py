"""The steps behind ``design_report``.

In reading order: ``models`` and ``columns`` take the arguments; ``hat`` and ``projection`` find the
geometry, and ``alarm`` judges it; ``fit``, ``groupings``, ``sandwich`` and ``intervals`` give the
estimates; ``search`` and ``overturn`` test them; and ``summary``, ``wording`` and ``plot`` report.
"""
