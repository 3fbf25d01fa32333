"""What cocotb runs on the shell. Each scenario starts from a freshly programmed one."""

import cocotb
from cocotbext import axi
from surroundings import (
    ADDRESS,
    CONTROL,
    DECODE_ERROR,
    DMA,
    GPIO,
    HALTED,
    IDLE,
    INTERNAL_ERROR,
    LENGTH,
    MEMORY,
    RECEIVE,
    RUN,
    SEND,
    SLAVE_ERROR,
    STATUS,
    Surroundings,
)

scenario = cocotb.test(timeout_time=1, timeout_unit="ms")  # 100,000 cycles


class Exchange:
    """A request and a response of random sizes, each near the end of a page."""

    def __init__(self, board, sizes=(1, 2, 3, 4, 5, 8, 31, 64, 65, 150)):
        self.board, pick = board, board.random
        self.source = MEMORY + 0x1000 - 8 * pick.randrange(40)
        self.target = MEMORY + 0x4000 - 8 * pick.randrange(40)
        self.request = bytes(
            board.memory.data[board.memory.span(self.source, 8 * pick.choice(sizes))]
        )
        self.response = pick.randbytes(8 * pick.choice(sizes))
        self.room = len(self.response) + 8 * pick.choice([0, 0, 1, 100])
        self.before = bytes(board.memory.data)

    async def start(self):
        await self.board.responses.send(self.response)
        await self.board.arm(RECEIVE, self.target, self.room)
        await self.board.arm(SEND, self.source, len(self.request))
        return self

    async def succeeds(self):
        board = self.board
        assert await board.finish(RECEIVE) == IDLE
        assert self.written() == self.response
        assert await board.read(RECEIVE + LENGTH) == len(self.response)
        assert await board.finish(SEND) == IDLE
        assert bytes(board.requests.recv_nowait()) == self.request
        assert board.requests.empty()

    def written(self):
        """What lies where the response belongs. All other memory must be as it was."""
        data, start = self.board.memory.data, self.target - MEMORY
        end = start + min(self.room, len(self.response))
        assert data[:start] + data[end:] == self.before[:start] + self.before[end:]
        return data[start:end]


async def recovers(board):
    board.memory.bad = None
    await board.reset()
    await (await Exchange(board, (5, 9)).start()).succeeds()


@scenario
async def transfers_of_any_size_and_place_survive_stalls(dut):
    board = await Surroundings(dut, 1).start()
    for _ in range(40):
        board.stall()
        await (await Exchange(board).start()).succeeds()


@scenario
async def each_way_moves_a_beat_a_cycle(dut):
    board = await Surroundings(dut, 2).start()
    exchange, start = Exchange(board, (1000,)), board.cycle
    await (await exchange.start()).succeeds()
    assert board.cycle - start < 1100


@scenario
async def packets_that_follow_at_once_are_kept_apart(dut):
    board = await Surroundings(dut, 3).start()
    packets = [board.random.randbytes(8 * beats) for beats in (1, 1, 6, 4, 2)]
    for packet in packets:
        await board.responses.send(packet)
    await board.write(RECEIVE + ADDRESS, MEMORY)
    for packet in packets:
        await board.write(RECEIVE + LENGTH, 800)
        assert await board.finish(RECEIVE) == IDLE
        assert board.memory.data[: await board.read(RECEIVE + LENGTH)] == packet


@scenario
async def neither_direction_waits_on_the_other(dut):
    board = await Surroundings(dut, 4).start()
    reads, writes = board.acp.read_if, board.acp.write_if
    # A memory may take any number of data before their address, and owe any number of answers.
    writes.w_channel.queue_occupancy_limit = writes.b_channel.queue_occupancy_limit = 1000
    for stuck, other in [
        (writes.aw_channel, SEND),
        (writes.w_channel, SEND),
        (writes.b_channel, SEND),
        (reads.r_channel, RECEIVE),
        (board.requests, RECEIVE),
    ]:
        stuck.pause = True
        exchange = await Exchange(board, (150,)).start()
        assert await board.finish(other) == IDLE
        await board.pause(100)
        assert await board.read(SEND + RECEIVE - other + STATUS) == 0
        assert stuck is not board.requests or board.open_reads == 0
        stuck.pause = False
        await exchange.succeeds()


@scenario
async def an_error_from_memory_halts_its_channel_until_a_reset(dut):
    board = await Surroundings(dut, 5).start()
    for attempt in range(16):
        board.stall()
        exchange, channel = Exchange(board), (SEND, RECEIVE)[attempt % 2]
        board.ps.decode_errors.value = is_decode = attempt // 2 % 2
        start, data = (exchange.source, exchange.request)
        if channel == RECEIVE:
            start, data = exchange.target, exchange.response
        board.memory.bad = start + board.random.choice([len(data) - 8, len(data) // 16 * 8, 0])
        await exchange.start()
        halted = HALTED | (DECODE_ERROR if is_decode else SLAVE_ERROR)
        assert await board.finish(channel) == halted
        await board.write(channel + CONTROL, RUN)
        assert await board.read(channel + STATUS) == halted
        assert await board.finish(SEND + RECEIVE - channel) == IDLE
        assert channel == RECEIVE or board.requests.empty(), "a damaged request reached its end"
        exchange.written()
        await recovers(board)


@scenario
async def a_response_never_passes_the_end_of_its_buffer(dut):
    board = await Surroundings(dut, 6).start()
    for excess in (1, 1, 1, 2, 3, 4, 5, 30):
        board.stall()
        exchange = Exchange(board, (31, 32, 33, 34))
        exchange.room = len(exchange.response) - 8 * excess
        await exchange.start()
        assert await board.finish(RECEIVE) == HALTED | INTERNAL_ERROR
        exchange.written()
        await recovers(board)


@scenario
async def a_transfer_of_broken_beats_is_refused(dut):
    board = await Surroundings(dut, 7).start()
    for channel in (SEND, RECEIVE):
        for offset, size in [(4, 64), (0, 60), (0, 1)]:
            before = bytes(board.memory.data)
            await board.responses.send(bytes(8))
            await board.arm(channel, MEMORY + offset, size)
            assert await board.finish(channel) == HALTED | INTERNAL_ERROR
            assert board.memory.data == before
            await board.reset()
        await board.arm(channel, MEMORY, 0)
        assert await board.read(channel + STATUS) == 0
    await (await Exchange(board).start()).succeeds()


@scenario
async def a_reset_or_a_stop_finishes_the_bursts_under_way(dut):
    board = await Surroundings(dut, 8).start()
    interrupted = 0
    for attempt in range(24):
        board.stall()
        exchange = await Exchange(board, (150,)).start()
        await board.pause(board.random.randrange(1, 60))
        await board.arm(SEND, 0, 8)  # which a busy channel ignores
        interrupted += bool(board.open_reads and board.open_writes)
        if attempt % 3 == 0:
            for channel in (SEND, RECEIVE):
                await board.write(channel + CONTROL, 0)
                assert await board.finish(channel) == HALTED
        await board.reset()
        exchange.written()
        await (await Exchange(board, (5, 9)).start()).succeeds()
    assert interrupted >= 6


@scenario
async def the_engine_gets_a_long_reset_and_no_beat_during_it(dut):
    board = await Surroundings(dut, 9).start()
    await board.write(GPIO, 1)
    exchange = Exchange(board)
    await board.arm(SEND, exchange.source, len(exchange.request))
    for _ in range(50):
        await board.pause(1)
        assert board.engine.rst_n.value == board.engine.in_valid.value == 0
    await board.write(GPIO, 0)
    await board.pause(6)
    assert board.engine.rst_n.value == 0
    assert await board.finish(SEND) == IDLE
    assert bytes(board.requests.recv_nowait()) == exchange.request


@scenario
async def every_access_is_answered(dut):
    board = Surroundings(dut, 10)
    assert await board.read(SEND + STATUS) == HALTED  # asked for in the very first cycle
    await board.start()
    await board.write(GPIO, 1)
    await board.write(RECEIVE + ADDRESS, 0x1234_5678)
    registers = {GPIO: 1, SEND: RUN, RECEIVE: RUN, RECEIVE + ADDRESS: 0x1234_5678}
    known = {
        at + i: byte
        for at, word in registers.items()
        for i, byte in enumerate(word.to_bytes(4, "little"))
    }
    pick = board.random
    # Every address bit must count, so most accesses are one bit away from a register.
    near = [at ^ 1 << bit for at in registers for bit in range(7, 32)]

    async def read(address, size, narrow):
        answer = await board.gp.read(address, size, arid=pick.randrange(4096), size=narrow)
        assert answer.resp == axi.AxiResp.OKAY
        assert list(answer.data) == [known.get(address + i, 0) for i in range(size)]

    async def write(address, size, narrow):
        kind = pick.choice([axi.AxiBurstType.INCR, axi.AxiBurstType.FIXED])
        options = {"awid": pick.randrange(4096), "size": narrow, "burst": kind}
        assert (await board.gp.write(address, b"\xfe" * size, **options)).resp == axi.AxiResp.OKAY

    for place in near:
        board.stall(with_engine=False)
        accesses = [
            write(place, pick.choice([4, 4, 7, 24]), pick.choice([0, 1, 2, 2, 2])),
            write(pick.choice(list(registers)), pick.randint(1, 3), 2),
            read(place, 4, 2),
            read(
                pick.choice([DMA, GPIO]) + pick.randrange(80),
                pick.choice([1, 6, 16]),
                pick.randrange(3),
            ),
        ]
        for task in [cocotb.start_soon(access) for access in accesses]:
            await task
    await read(DMA, 128, 2)
    fixed = await board.gp.read(GPIO, 64, burst=axi.AxiBurstType.FIXED)
    assert fixed.data == b"\1\0\0\0" * 16
    await board.gp.write(SEND + ADDRESS - 4, bytes(range(12)))
    assert await board.read(SEND + ADDRESS) == 0x0706_0504
