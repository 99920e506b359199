"""Write the texts that QGIS shows as a file for Qt Linguist. Usage: write_strings.py FILE.ts"""

import ast
import sys
from pathlib import Path
from xml.etree.ElementTree import Element, ElementTree, SubElement, indent

from floorgraph.core.app.algorithms import COMMANDS

ROOT = Path(__file__).resolve().parent.parent

texts = []
for command in COMMANDS.values():
    texts += [command.title, command.group, command.help, *command.figures.values()]
    texts += [text for one in command.parameters for text in (one.label, one.help, *one.choices.values())]
for path in (*ROOT.glob("ui/*.py"), *ROOT.glob("processing_provider/*.py")):
    calls = [node for node in ast.walk(ast.parse(path.read_text("utf-8"))) if isinstance(node, ast.Call)]
    texts += [getattr(call.args[0], "value", None) for call in calls if getattr(call.func, "id", "") == "tr"]

root = Element("TS", version="2.1")
context = SubElement(root, "context")
SubElement(context, "name").text = "Floorgraph"
for text in dict.fromkeys(text for text in texts if text and isinstance(text, str)):
    message = SubElement(context, "message")
    SubElement(message, "source").text = text
    SubElement(message, "translation", type="unfinished")
indent(root)
Path(sys.argv[1]).parent.mkdir(parents=True, exist_ok=True)
ElementTree(root).write(sys.argv[1], "utf-8", xml_declaration=True)
