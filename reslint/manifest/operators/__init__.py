"""The pods that operators make from custom resources.

Each operator has a module with a table `KINDS`, whose rows are described in `rows.py`. `kinds.OPERATOR_MODULES` names
the module of each API group, so that none is imported until one of its objects is read. `read.py` applies the rows.
"""
