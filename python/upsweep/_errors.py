"""The one exception that is Upsweep's own."""


class DataError(ValueError, IndexError):
    """An array's items break a call's rules, as an index out of range or falling offsets do.

    A GPU finds that out as it works, so a later call or `synchronize` raises it.
    """

    __module__ = "upsweep"
