"""What runs first in the process of a server whose timeout is shorter than a parse."""

import time

from treeling import Parser
from treeling.server import connections

SHORT_SECONDS = 0.5


def time_out_soon_and_parse_slowly():
    connections.IDLE_SECONDS = SHORT_SECONDS
    predict = Parser.predict

    def slowly(*arguments, **options):
        time.sleep(1.5 * SHORT_SECONDS)
        return predict(*arguments, **options)

    Parser.predict = slowly
