"""What a browser asks of the dashboard, without the drawing, which real viewers do on their own machines."""

import threading
import time
from contextlib import contextmanager

from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.sync.client import connect

from reviewpulse.dashboard.drawing import REFRESH_SECONDS


class Viewer:
    def __init__(self, socket, page, query):
        self._socket, self._page, self._query = socket, page, query
        self._fragment = ""
        self.refresh()

    def refresh(self):
        """The first time, the whole page; then its refreshing part. Returns when the server has sent it all."""
        request = BackMsg()
        rerun = request.rerun_script
        rerun.page_name, rerun.query_string = self._page, self._query
        rerun.fragment_id, rerun.is_auto_rerun = self._fragment, bool(self._fragment)
        self._socket.send(request.SerializeToString())
        while True:
            message = ForwardMsg.FromString(self._socket.recv(60))
            assert not message.delta.new_element.HasField("exception")
            self._fragment = message.auto_rerun.fragment_id or self._fragment
            if message.HasField("script_finished") and message.script_finished != ForwardMsg.FINISHED_EARLY_FOR_RERUN:
                return


@contextmanager
def viewer(url, page="", query=""):
    with connect(url.replace("http", "ws", 1) + "/_stcore/stream", max_size=None, proxy=None) as socket:
        yield Viewer(socket, page, query)


@contextmanager
def watching(url, query):
    """Keeps the Live page open, and gives the list of its refreshes' seconds."""
    stop, seconds = threading.Event(), []

    def watch(page):
        while not stop.wait(REFRESH_SECONDS - time.monotonic() % REFRESH_SECONDS):
            began = time.perf_counter()
            page.refresh()
            seconds.append(time.perf_counter() - began)

    with viewer(url, query=query) as page:
        (thread := threading.Thread(target=watch, args=(page,))).start()
        try:
            yield seconds
        finally:
            stop.set()
            thread.join()
