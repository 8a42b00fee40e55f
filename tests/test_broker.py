from concurrent.futures import ThreadPoolExecutor
from queue import Empty

from kombu import Connection

from workbench.broker import Transport

COUNT = 1500


def test_messages_sent_while_two_workers_poll_each_arrive_once(tmp_path):
    folders = dict.fromkeys(("data_folder_in", "data_folder_out", "control_folder"), str(tmp_path))

    def channel():
        return Connection("localhost", transport=Transport, transport_options=folders).channel()

    def send():
        sender = channel()
        for number in range(COUNT):
            sender._put("work", {"number": number, "padding": "x" * 5000})

    def receive():
        receiver, received = channel(), []
        while True:
            all_sent = sending.done()
            try:
                received.append(receiver._get("work")["number"])
            except Empty:
                if all_sent:
                    return received

    with ThreadPoolExecutor(3) as pool:
        sending = pool.submit(send)
        first, second = pool.submit(receive), pool.submit(receive)
    assert sorted(first.result() + second.result()) == list(range(COUNT))
