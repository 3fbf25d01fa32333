"""The shell between cocotbext-axi's bus models, with watchers for the rules that they leave out."""

import logging
import random

import cocotb
from cocotb.triggers import ClockCycles, RisingEdge
from cocotbext import axi

DMA, GPIO = 0x4040_0000, 0x4120_0000
SEND, RECEIVE = DMA, DMA + 0x30
CONTROL, STATUS, ADDRESS, LENGTH = 0x00, 0x04, 0x18, 0x28
RUN, RESET = 1, 4
HALTED, IDLE, INTERNAL_ERROR, SLAVE_ERROR, DECODE_ERROR = 0x01, 0x02, 0x10, 0x20, 0x40
MEMORY, MEMORY_BYTES = 0x0FFF_C000, 0x8000  # so that a transfer can carry into a high address bit

_OFFERS = {
    "acp_ar": ("addr", "len"),
    "acp_aw": ("addr", "len"),
    "acp_w": ("data", "last"),
    "gp_r": ("id", "data", "last"),
    "gp_b": ("id",),
}


class Memory:
    """The bus model answers an exception with SLVERR."""

    def __init__(self, generator):
        self.data, self.bad = bytearray(generator.randbytes(MEMORY_BYTES)), None

    def span(self, address, size):
        if address == self.bad or address - MEMORY not in range(MEMORY_BYTES):
            raise IndexError(address)
        return slice(address - MEMORY, address - MEMORY + size)

    async def read(self, address, size):
        return bytes(self.data[self.span(address, size)])

    async def write(self, address, data):
        self.data[self.span(address, len(data))] = data


def _pauses(generator, share):
    """Single stalls, mixed with long ones that fill and empty the queues."""
    while True:
        length = generator.randint(1, 80)
        if generator.random() < 0.3:
            yield from [generator.random() < share] * length
        else:
            yield from (generator.random() < share for _ in range(length))


class Surroundings:
    def __init__(self, dut, seed):
        logging.getLogger("cocotb.processor").setLevel(logging.ERROR)
        logging.getLogger("cocotb.engine").setLevel(logging.ERROR)
        self.ps, self.engine, self.clock = dut.processor, dut.engine, dut.processor.clock
        self.random = random.Random(seed)
        self.memory = Memory(self.random)
        self.gp = axi.AxiMaster(axi.AxiBus.from_prefix(self.ps, "gp"), self.clock, max_burst_len=16)
        acp = axi.AxiBus.from_prefix(self.ps, "acp")
        self.acp = axi.AxiSlave(acp, self.clock, target=self.memory)
        self.cycle = self.open_reads = self.open_writes = self.beats_held = 0
        cocotb.start_soon(self._watch())

    async def start(self):
        """The engine's models come last, since its streams mean nothing before its reset."""
        await self.write(GPIO, 1)
        engine = {"clock": self.clock, "reset": self.engine.rst_n, "reset_active_level": False}
        self.requests = axi.AxiStreamSink(axi.AxiStreamBus.from_prefix(self.engine, "in"), **engine)
        out = axi.AxiStreamBus.from_prefix(self.engine, "out")
        self.responses = axi.AxiStreamSource(out, **engine)
        await self.reset()
        return self

    def stall(self, with_engine=True):
        """Each channel gets its own share of stalls."""
        channels = [self.requests, self.responses] if with_engine else []
        for bus in (self.gp, self.acp):
            reads, writes = bus.read_if, bus.write_if
            channels += [reads.ar_channel, reads.r_channel]
            channels += [writes.aw_channel, writes.w_channel, writes.b_channel]
        for channel in channels:
            generator = random.Random(self.random.random())
            channel.set_pause_generator(_pauses(generator, generator.choice([0, 0, 0.3, 0.7])))
            channel.queue_occupancy_limit = generator.choice([1, 2, 40])

    async def read(self, address):
        answer = await self.gp.read(address, 4, arid=self.random.randrange(4096))
        assert answer.resp == axi.AxiResp.OKAY
        return int.from_bytes(answer.data, "little")

    async def write(self, address, value):
        data, ident = value.to_bytes(4, "little"), self.random.randrange(4096)
        assert (await self.gp.write(address, data, awid=ident)).resp == axi.AxiResp.OKAY

    async def reset(self):
        """As the driver does it."""
        await self.write(GPIO, 1)
        await self.write(SEND + CONTROL, RESET)
        while await self.read(SEND + CONTROL) & RESET:
            pass
        assert self.open_reads == self.open_writes == self.ps.acp_wvalid.value == 0
        self.requests.clear()
        self.responses.clear()
        self.beats_held = 0
        await self.write(GPIO, 0)
        for channel in (RECEIVE, SEND):
            assert await self.read(channel + STATUS) == HALTED
            await self.write(channel + CONTROL, RUN)
            assert await self.read(channel + STATUS) == 0

    async def arm(self, channel, address, size):
        await self.write(channel + ADDRESS, address)
        await self.write(channel + LENGTH, size)

    async def finish(self, channel):
        """The status, once the channel is idle or halted. By then its bursts must be answered."""
        while not (status := await self.read(channel + STATUS)) & (IDLE | HALTED):
            pass
        assert (self.open_reads if channel == SEND else self.open_writes) == 0
        return status

    async def pause(self, cycles):
        await ClockCycles(self.clock, cycles)

    async def _watch(self):
        ps, waiting, in_burst = self.ps, {}, False
        while True:
            await RisingEdge(self.clock)
            self.cycle += 1
            new, moves = set(), set()
            for channel, fields in _OFFERS.items():
                before, offer = waiting.pop(channel, None), None
                if int(ps[f"{channel}valid"].value):
                    offer = [int(ps[channel + field].value) for field in fields]
                    new |= {channel} if before is None else set()
                    if int(ps[f"{channel}ready"].value):
                        moves.add(channel)
                    else:
                        waiting[channel] = offer
                assert before in (None, offer), f"{channel} changed an offer"

            if "acp_aw" in new:
                self.beats_held -= int(ps.acp_awlen.value) + 1
                assert self.beats_held >= 0, "a write began before the engine gave its data"
            self.beats_held += self.engine.out_valid.value == self.engine.out_ready.value == 1
            assert not in_burst or ps.acp_wvalid.value == 1, "a write's data have a gap"
            if "acp_w" in moves:
                assert ps.acp_wstrb.value == 0xFF
                in_burst = not int(ps.acp_wlast.value)
            assert ps.acp_rready.value == ps.acp_bready.value == 1
            self.open_reads += ("acp_ar" in new) - (ps.acp_rvalid.value == ps.acp_rlast.value == 1)
            self.open_writes += ("acp_aw" in new) - int(ps.acp_bvalid.value)
