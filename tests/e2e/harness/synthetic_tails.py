"""A service with two slow spells, each of which has its own cause."""

from pathlib import Path

from .synthetic_requests import Request, Service

PAY, BROWSE = "POST /pay", "GET /<img src=x onerror=alert(1)>/{id}"
WORK = "com.acme.Shop.work:10"
AUDIT, BANK = "com.acme.Audit.write:41", "com.acme.Bank.charge:7"
HEAP = {"young": (80, 5), "old": (20, 25)}


def write(path: Path) -> Path:
    """In 20 s, 8 payments from 4 s to 8 s wait 220 ms for a lock, and 4 from 12 s to
    16 s wait 700 ms for the bank. The slowest starts at 18 s, takes 900 ms, and fails.
    """
    service = Service(20)
    requests = service.requests
    for index in range(1990):
        work = [("cpu", WORK, service.random.uniform(1, 4))]
        requests.append(Request(BROWSE if index % 4 else PAY, index / 100, work))
    for index in range(8):
        requests.append(Request(PAY, 4.1 + index / 2, [("lock", AUDIT, 220)]))
    for index in range(4):
        requests.append(Request(PAY, 12.1 + index, [("io", BANK, 700)]))
    steps: list[tuple[str, str, float]] = [
        ("cpu", WORK, 90),
        ("lock", AUDIT, 180),
        ("gc", WORK, 90),
        ("io", BANK, 540),
    ]
    requests.append(Request(PAY, 18, steps, 2_000_000, error=True, trace_id="c0ffee"))
    service.pause(1.5, 0.01, "young", "G1 Evacuation Pause", **HEAP)
    return service.write(path)
