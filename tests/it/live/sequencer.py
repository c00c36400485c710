"""A MIDI source for JACK: `sequencer.py NAME [BPM]`. It sends each line of hexadecimal input, and a clock at BPM."""

import sys
import time
from collections import deque
from ctypes import CDLL, CFUNCTYPE, c_int, c_size_t, c_uint32, c_ulong, c_void_p

NO_START_SERVER, IS_OUTPUT = 1, 2
TICK = b"\xf8"

jack = CDLL("libjack.so.0")
jack.jack_client_open.restype = jack.jack_port_register.restype = jack.jack_port_get_buffer.restype = c_void_p
name, *tempo = sys.argv[1:]
while not (client := c_void_p(jack.jack_client_open(name.encode(), NO_START_SERVER, None))):
    time.sleep(0.1)
port = c_void_p(jack.jack_port_register(client, b"out", b"8 bit raw midi", c_ulong(IS_OUTPUT), c_ulong(0)))
rate = jack.jack_get_sample_rate(client)
waiting = deque()
next_tick = time.monotonic()


@CFUNCTYPE(c_int, c_uint32, c_void_p)
def process(frames, _):
    global next_tick
    buffer = c_void_p(jack.jack_port_get_buffer(port, frames))
    jack.jack_midi_clear_buffer(buffer)
    while waiting:
        message = waiting.popleft()
        jack.jack_midi_event_write(buffer, 0, message, c_size_t(len(message)))
    # By the wall clock, since a busy machine runs fewer cycles than it should.
    start = time.monotonic()
    while tempo and (frame := int((next_tick - start) * rate)) < frames:
        jack.jack_midi_event_write(buffer, max(frame, 0), TICK, c_size_t(1))
        next_tick += 60 / 24 / float(tempo[0])
    return 0


jack.jack_set_process_callback(client, process, None)
jack.jack_activate(client)
try:
    for line in sys.stdin:
        waiting.append(bytes.fromhex(line))
finally:
    jack.jack_client_close(client)
