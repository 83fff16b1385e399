"""This module parses XML without expanding entities or fetching anything."""

from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException, ElementTree

from treeling.errors import InputError, brief


def parse_xml(data: bytes, name: str) -> Element:
    """Return the root element of a document, whose encoding is the one that it declares."""
    try:
        return ElementTree.fromstring(data.lstrip())
    except DefusedXmlException:
        raise InputError(
            f"{name}: declares XML entities, which are not read because they are unsafe. "
            "Export it again, or remove its DOCTYPE."
        ) from None
    except (ParseError, LookupError, ValueError) as error:
        raise InputError(
            f"{name}: is not well-formed XML: {brief(error)}. Export it again, as UTF-8."
        ) from None
