class Error(Exception):
    """A failure of the server, or of reaching it. Wrong arguments raise Python's own errors instead.

    `reason` is a stable word for programs, such as "MODEL_NOT_FOUND". `cell` is the position of the cell at fault.
    `transient` says that the server was away or busy, so that a later call may succeed.
    """

    def __init__(self, message: str, reason: str = "", cell: int | None = None, *, transient: bool = False) -> None:
        super().__init__(message)
        self.reason = reason
        self.cell = cell
        self.transient = transient
