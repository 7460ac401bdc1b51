"""Write the files that are derived from the source. A test checks that they are current."""

import datetime
import io

from . import headless
from .headless import ROOT

REFERENCE = ROOT / "docs/reference.md"
TEMPLATE = ROOT / "cca_qgis_plugin/assets/translations/cca.pot"
MODEL = ROOT / "processing_algorithms/study.model3"

TRANSLATIONS = sorted(TEMPLATE.parent.glob("*/LC_MESSAGES/cca.po"))
HEADER = 'msgid ""\nmsgstr "Content-Type: text/plain; charset=UTF-8\\n"\n\n'

KINDS = {
    "source": "layer",
    "sink": "output layer",
    "multilayer": "layers",
    "fileDestination": "output file",
    "folderDestination": "output folder",
    "enum": "choice",
    "string": "text",
    "boolean": "yes or no",
}


def _parameter_row(definition):
    from qgis.core import Qgis

    meaning, default = definition.description(), definition.defaultValue()
    if definition.type() == "enum":
        meaning += ": " + ", ".join(f"{n} {text}" for n, text in enumerate(definition.options()))
    optional = definition.flags() & Qgis.ProcessingParameterFlag.Optional
    shown = "none" if optional else "required"
    if default is not None and str(default) != "NULL":
        shown = f"`{default:g}`" if isinstance(default, float) else f"`{default}`"
    kind = KINDS.get(definition.type(), definition.type())
    many = "s" if getattr(definition, "allowMultiple", bool)() else ""
    return f"| `{definition.name()}` | {kind}{many} | {shown} | {meaning} |"


def _section(algorithm):
    yield f"\n## `{algorithm.id()}`: {algorithm.displayName()}\n\n{algorithm.shortHelpString()}\n"
    yield "| Parameter | Kind | Default | Meaning |\n| --- | --- | --- | --- |"
    yield from map(_parameter_row, algorithm.parameterDefinitions())
    results = [
        o for o in algorithm.outputDefinitions() if not algorithm.parameterDefinition(o.name())
    ]
    if results:
        yield (
            "\nAlso returns "
            + ", ".join(f"`{o.name()}` ({o.description()})" for o in results)
            + "."
        )
    for sink in algorithm.destinationParameterDefinitions():
        fields = algorithm.new_fields(sink.name(), {})
        if sink.name() == "REGIONS":
            yield "\n`REGIONS` has the fields of `SUMMARY`."
        elif sink.name() == "SUMMARY":
            yield "\n`SUMMARY` has the fields of `OUTPUT` but for area and density, and these."
            fields = [f for f in fields if f not in algorithm.new_fields("OUTPUT", {})]
        if fields and sink.name() != "REGIONS":
            yield f"\n| Field of `{sink.name()}` | Meaning |\n| --- | --- |"
            yield from (f"| `{field.name}` | {field.alias} |" for field in fields)


def reference():
    from qgis.core import QgsApplication

    from cca_incidence.processing_algorithms.provider import ALGORITHMS

    lines = [
        "# Reference\n\n`make generate` writes this page from the algorithms. The rules that all "
        "of "
        "them follow are in\n[Methods](methods.md#rules-for-every-algorithm)."
    ]
    for kind in ALGORITHMS:
        lines += _section(
            QgsApplication.processingRegistry().createAlgorithmById(f"cca:{kind().name()}")
        )
    return "\n".join(lines) + "\n"


def messages():
    """Every text that goes through `tr` in Python, or `_` in a template."""
    from babel.messages.extract import extract_from_dir

    kinds = [("**.py", "python"), ("**.html", "jinja2.ext:babel_extract")]
    folders = [ROOT / "cca_qgis_plugin", ROOT / "processing_algorithms"]
    found = (
        extract_from_dir(folder, kinds, keywords=dict.fromkeys(("tr", "phrase", "_")))
        for folder in folders
    )
    return sorted({message for folder in found for _, _, message, *_ in folder if message})


def template():
    from babel.messages import Catalog, pofile

    catalogue, text = Catalog(), io.BytesIO()
    for message in messages():
        catalogue.add(message)
    pofile.write_po(text, catalogue, width=100, omit_header=True)
    return HEADER + text.getvalue().decode()


def merged(path):
    """A language's catalogue with today's messages. A new one is empty until it is translated."""
    from babel.messages import Catalog, pofile

    with path.open("rb") as file:
        known = pofile.read_po(file)
    catalogue = Catalog(known.locale)
    for message in messages():
        catalogue.add(message, known[message].string if message in known else "")
    return catalogue


def translation_files(path):
    """The content of a language's .po and .mo files. The header's date is fixed, so they repeat."""
    from babel.messages import mofile, pofile

    catalogue, text, compiled = merged(path), io.BytesIO(), io.BytesIO()
    catalogue.creation_date = catalogue.revision_date = datetime.datetime(2027, 1, 1)
    pofile.write_po(text, catalogue, width=0, omit_header=True)
    mofile.write_mo(compiled, catalogue)
    return {path: HEADER.encode() + text.getvalue(), path.with_suffix(".mo"): compiled.getvalue()}


def main():
    headless.start()
    from . import study_model

    MODEL.write_text(study_model.text(), "utf-8")
    REFERENCE.write_text(reference(), "utf-8")
    TEMPLATE.write_text(template(), "utf-8")
    for language in TRANSLATIONS:
        for path, content in translation_files(language).items():
            path.write_bytes(content)


if __name__ == "__main__":
    main()
