"""Starts the JDK's Flight Recorder with chosen events."""

from pathlib import Path


def recording_flag(folder: Path, settings: dict[str, dict[str, str]]) -> str:
    """The JVM flag that records these events, with these settings, into run.jfr."""
    events = "".join(
        f'<event name="{event}">'
        + "".join(
            f'<setting name="{name}">{value}</setting>'
            for name, value in {"enabled": "true", **values}.items()
        )
        + "</event>"
        for event, values in settings.items()
    )
    path = folder / "settings.jfc"
    path.write_text(f'<configuration version="2.0">{events}</configuration>')
    return f"-XX:StartFlightRecording=filename=run.jfr,settings={path}"
