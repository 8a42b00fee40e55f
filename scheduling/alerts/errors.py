class Undelivered(Exception):
    """Why an email or a call did not arrive. It is shown, so it quotes no address and no answer."""

    def __init__(self, cause: str, *, final: bool = False) -> None:
        super().__init__(cause)
        self.final = final

    @classmethod
    def unreachable(cls, receiver: str, error: Exception) -> "Undelivered":
        detail = getattr(error, "strerror", None) or type(error).__name__
        return cls(f"{receiver} did not answer properly ({detail}).")
