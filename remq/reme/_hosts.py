"""Apps with the same settings share one engine, so that stopping one never cuts another's call."""

import atexit
import threading
import warnings
from dataclasses import dataclass

from memory_ops.settings import Settings
from remq._per_process import PerProcess
from remq._runtime.host import Host
from remq.reme._folder import prepare
from remq.reme._options import Launch


@dataclass
class _Shared:
    settings: Settings
    host: Host
    apps: int = 1


_open: list[_Shared] = []
_changing = PerProcess(threading.Lock)


def acquire(launch: Launch) -> Host:
    with _changing():
        for shared in _open:
            if shared.settings.model_dump() == launch.settings.model_dump():
                for note in launch.notes:
                    warnings.warn(note, stacklevel=2)
                shared.apps += 1
                return shared.host
        prepare(launch)
        host = Host(launch.settings)
        atexit.register(host.close)
        _open.append(_Shared(launch.settings, host))
        return host


def release(host: Host) -> None:
    with _changing():
        shared = next(each for each in _open if each.host is host)
        shared.apps -= 1
        if not shared.apps:
            _open.remove(shared)
            atexit.unregister(host.close)
            host.close()
