"""What the drill says as it goes, and whether it has passed."""

import time


class Report:
    def __init__(self):
        self.began, self.passed = time.monotonic(), True

    def say(self, text):
        print(f"{time.monotonic() - self.began:4.0f} s  {text}", flush=True)

    def expect(self, promise, breaches):
        self.passed &= not breaches
        self.say(f"FAILED: {promise}: {str(breaches)[:2000]}" if breaches else f"ok: {promise}")

    def compare(self, promise, one, other):
        pairs = {key: (one.get(key), other.get(key)) for key in one | other}
        self.expect(promise, {key: pair for key, pair in pairs.items() if pair[0] != pair[1]})
