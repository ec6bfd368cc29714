"""A model server with a worker process for each GPU, and its client.

usage: server.py serve|ask PORT

./server.json may set: slow (a rank), requests, fault (never-ready, crash, kill-worker, hang).
Under the stand-in rocprofv3, each worker writes its own capture when it is asked to end.
"""

import json
import os
import signal
import socket
import sys
import time

SETTINGS = json.load(open("server.json"))
FAULT = SETTINGS.get("fault")
RANKS = 3


def note_process(role):
    with open("processes", "a") as file:
        print(role, os.getpid(), file=file)


def work(rank, channel):
    """Each request is a GEMM, and an all-reduce that lasts until the slowest rank is there."""
    import captures

    def launch(name, start, ns):
        trace.dispatches.append(captures.Dispatch(name, start, start + ns, agent=1 + rank))

    def finish(*_):
        time.sleep(0.02)  # It takes longer than its parent.
        if prefix := os.environ.get("STAND_IN_PROFILING"):
            captures.write_csv(trace, prefix.replace("%pid%", str(os.getpid())))
        os._exit(0)

    trace = captures.Trace()
    signal.signal(signal.SIGTERM, finish)
    note_process("worker")
    launch("warm_up", time.clock_gettime_ns(time.CLOCK_BOOTTIME), 900)
    channel.send(b"1")
    gemm = [9000 if other == SETTINGS.get("slow") else 6000 for other in range(RANKS)]
    while start := channel.recv(64):
        launch("gemm", int(start), gemm[rank])
        launch("ncclDevKernel_AllReduce", int(start) + gemm[rank], max(gemm) - gemm[rank] + 1000)
        channel.send(b"1")
    signal.pause()


def serve(port):
    workers = []
    for rank in range(RANKS):
        ours, theirs = socket.socketpair()
        if (pid := os.fork()) == 0:
            work(rank, theirs)
        ours.recv(1)
        workers.append((pid, ours))
    print("loading weights", flush=True)
    if FAULT == "never-ready":
        signal.pause()
    listener = socket.create_server(("127.0.0.1", port))
    print("listening", flush=True)
    while True:
        with listener.accept()[0] as connection:
            request = connection.recv(4096)
            if request == b"generate":
                if FAULT == "crash":
                    sys.exit("out of memory")
                if FAULT == "hang":
                    signal.pause()
                if FAULT == "kill-worker" and len(workers) == RANKS:
                    os.kill(workers.pop()[0], signal.SIGKILL)
                now = time.clock_gettime_ns(time.CLOCK_BOOTTIME)
                for _, channel in workers:
                    channel.send(str(now).encode())
                    channel.recv(1)
            connection.send(b"HTTP/1.0 200 OK\r\n\r\n")


def ask(port):
    requests = SETTINGS.get("requests", 4)
    for _ in range(requests):
        with socket.create_connection(("127.0.0.1", port)) as connection:
            connection.send(b"generate")
            if not connection.recv(64):
                signal.pause()
    print(f"Rate: 100\ncompleted {requests}")


if __name__ == "__main__":
    note_process(sys.argv[1])
    {"serve": serve, "ask": ask}[sys.argv[1]](int(sys.argv[2]))
