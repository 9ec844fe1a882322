"""The project as plain values. All that a clean build depends on is here, but for dates."""
from dataclasses import dataclass, field

# The tuned kernel of each source stores two numbers. Hand edits replace the first, and the source changes the second.
UNTUNED = 41424344
TUNED = range(77777701, 77777741)
BASES = range(51525300, 51525400)
TARGETS = ["app", "tool"]


@dataclass
class Source:
    """A CUDA source. Its symbols hold `serial`, and so outlast a rename."""

    serial: int
    kernel: int = 1
    tuned_name: str = "tuned"
    tuned_version: int = 1
    host: int = 1
    comments: tuple[int, int, int] = (0, 0, 0)  # lines above the kernels, between them, and above the host code
    remark: int = 0
    indent: int = 4
    spaced: bool = True
    broken: bool = False


@dataclass(frozen=True)
class Code:
    """The two numbers that a tuned kernel stores."""

    first: int
    second: int


@dataclass(frozen=True)
class Flags:
    """Those of a device compile."""

    define: int  # which the compiler adds to the second number
    others: tuple[bool, ...]


@dataclass(frozen=True)
class Tuning:
    """An edit or a pin."""

    path: str  # of the editable file, or of the pin
    source: str
    arch: str
    kernel: str
    base: int  # the second number in the compiler's code that it was made from
    code: Code


@dataclass(frozen=True)
class Edit(Tuning):
    replaces: frozenset[str] = frozenset()  # the pins that were merged into it, and go when it is pinned


@dataclass(frozen=True)
class Pin(Tuning):
    flags: frozenset[Flags] = frozenset()  # of each device compile that it was pinned under


@dataclass
class State:
    """None means that the project does without the thing, flags and all."""

    place: str = "one/project"
    target: str = "app"  # under the nvcc wrapper, it names the folder of the objects
    sources: dict[str, Source] = field(default_factory=lambda: {"src/a.cu": Source(0)})
    parts: dict[str, int] = field(default_factory=lambda: {"x": 1})  # parts/NAME/part.c
    main: int = 1
    header: dict[str, int] = field(default_factory=lambda: {"DEVICE": 1, "HOST": 1, "C": 1})
    variants: dict[str, int] = field(default_factory=lambda: {"one": 1, "two": 2})  # what the links point to
    header_link: str = "one"
    folder_link: str = "one"
    shadow: str | None = None  # the folder of a header that hides include/shadowed.h
    generated: int | None = None  # in a header that a build step makes, and that hides it too
    configured: bool = False  # that step fills in a template, with a feature check for the next header
    probed: str | None = None  # the folder of the header that __has_include looks for
    cpath: str = "one"
    response_file: str | None = None
    ptxas_file: str | None = None
    specs: str | None = None
    exported: str | None = None
    package: str | None = None
    archive: int = 1
    data: int | None = None
    optimise: str | None = None
    lineinfo: bool = False
    debug: bool = False
    define: int | None = None
    define_root: bool = False
    rdc: bool = False
    archs: tuple[str, ...] = ("90-real",)
    library: str | None = None  # the type of the target that holds the CUDA sources, if that is not the program
    edits: dict[str, Edit] = field(default_factory=dict)  # by path
    pins: dict[str, Pin] = field(default_factory=dict)  # the same

    def is_broken(self) -> bool:
        return any(source.broken for source in self.sources.values())
