"""What has crashed or hung other profilers, for the tests and the soak."""

import os
from dataclasses import dataclass

from .jdks import COLLECTOR_FLAGS

WALKERS = ["asgct", "vm"]
# Under an emulator, the walk of a deep stack takes longer than 1 ms.
INTERVAL = os.environ.get("JVMPROF_HOSTILE_INTERVAL", "1ms")
AGENT_OPTIONS = f"cpu={INTERVAL},wall={INTERVAL},alloc=64k,lock=1ms,depth=2000"


@dataclass(frozen=True)
class Scenario:
    name: str
    steps: str  # of testapps.Hostile
    jvm_flags: str = ""
    since_jdk: int = 8
    traces: str = ""  # methods in testapps
    options: str = ""

    def agent_options(self) -> str:
        traces = [f"trace=testapps.{method}" for method in self.traces.split()]
        return ",".join([AGENT_OPTIONS, *traces, *self.options.split()])

    def program(self, seconds: float) -> str:
        return f"Hostile {seconds} {self.steps}"

    def flags(self, collector: str) -> list[str]:
        return ["-Xmx128m", *COLLECTOR_FLAGS[collector], *self.jvm_flags.split()]


ALL = [
    Scenario("native", "malloc malloc dlopen callback threads"),
    Scenario(
        "native-memory",
        "blocks blocks fork dlopen threads retarget deoptimized throwaway",
        options="nativemem=16k",
    ),
    Scenario("deep", "deep faults exceptions"),
    Scenario(
        "deoptimization",
        "retarget deoptimized throwaway copies faults",
        "-XX:ReservedCodeCacheSize=3m",
    ),
    Scenario("unloading", "throwaway collect redefine redefined"),
    Scenario("locks", "contend contend collect"),
    Scenario("virtual", "virtual collect", since_jdk=21),
    Scenario(
        "requests",
        "exchanges names overflow redefine redefined collect",
        traces="Jobs.inner Throwaway00000.applyAsInt",
    ),
    Scenario("virtual-requests", "virtual-requests collect", since_jdk=21),
]
