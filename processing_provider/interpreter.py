"""Which Python runs the engine."""

import importlib.util
import os
from pathlib import Path

from qgis.core import QgsApplication, QgsProcessingException, QgsSettings
from qgis.PyQt.QtGui import QIcon

from ..core.app import environment
from .wording import tr

SETTING = "FLOORGRAPH_PYTHON"


def home() -> Path:
    """Where `floorgraph:setup` puts the engine. It is outside the plugin's folder, which an upgrade replaces."""
    return Path(QgsApplication.qgisSettingsDirPath(), "floorgraph", "engine")


def find() -> tuple[Path, dict[str, str]]:
    """The interpreter, and the environment variables to run it with."""
    named = {
        tr("The variable FLOORGRAPH_PYTHON"): os.environ.get(SETTING),
        tr("The Floorgraph setting in the Processing options"): QgsSettings().value(
            f"Processing/Configuration/{SETTING}"
        ),
    }
    for source, python in named.items():
        if python:
            if not Path(python).is_file():
                message = tr(
                    "{source} names {python} as the engine's Python, and there is no such file. Correct or clear it."
                )
                raise QgsProcessingException(message.format(source=source, python=python))
            return Path(python), environment.engine_variables()
    state = environment.state_of(home())
    if state is environment.State.READY:
        return environment.python_in(home()), environment.engine_variables()
    if all(importlib.util.find_spec(module) for module in environment.MODULES):
        return environment.own_python(), dict(os.environ)
    if state is environment.State.OUTDATED:
        raise QgsProcessingException(
            tr('The engine is too old for this Floorgraph. Run "Set up the engine" (floorgraph:setup) again.')
        )
    raise QgsProcessingException(
        tr('The Floorgraph engine is not installed. Run "Set up the engine" (floorgraph:setup) once.')
    )


def is_missing() -> bool:
    try:
        find()
    except QgsProcessingException:
        return True
    return False


def add_setting(icon: QIcon) -> None:
    # The options page belongs to the Processing plugin, which a script that embeds QGIS may not have on its path.
    if importlib.util.find_spec("processing"):
        from processing.core.ProcessingConfig import ProcessingConfig, Setting

        ProcessingConfig.settingIcons["Floorgraph"] = icon
        setting = Setting("Floorgraph", SETTING, tr("The engine's Python"), "", valuetype=Setting.FILE)
        setting.read()
        ProcessingConfig.addSetting(setting)


def remove_setting() -> None:
    if importlib.util.find_spec("processing"):
        from processing.core.ProcessingConfig import ProcessingConfig

        ProcessingConfig.settings.pop(SETTING, None)
