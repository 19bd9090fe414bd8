#include "sim/amd/command_processor.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "hw/table.h"
#include "sim/amd/compute.h"
#include "sim/amd/draw.h"
#include "sim/node/queue.h"
#include "util/arithmetic.h"

namespace tepui::sim::amd {
namespace {

using namespace hw::amd;
using Body = std::span<const uint32_t>;

constexpr uint64_t counter_ready = uint64_t{1} << 63;
constexpr uint32_t fetch_dwords = 8;  // the size and the alignment of a command buffer
constexpr uint64_t most_packets = 1 << 26;

uint64_t timestamp() { return monotonic_time() / nanoseconds_per_tick; }

// A packet's fields. Only those that carry data are longer than their layout.
template <class Packet>
Packet parse(Body body, bool data_follows = false) {
    if (body.size() < Packet::dwords || (body.size() > Packet::dwords && !data_follows))
        fault("it has {} dwords, not {}", body.size(), Packet::dwords);
    const Packet packet = Packet::from(body.data());
    const auto known = packet.pack();
    if (std::memcmp(&known, body.data(), sizeof known) != 0)
        fault("some bits are unknown: {}", hw::describe(*table().find_packet(Packet::packet_opcode), body));
    return packet;
}

bool holds(WaitFunction function, uint32_t value, uint32_t reference) {
    switch (function) {
    case WaitFunction::always: return true;
    case WaitFunction::less: return value < reference;
    case WaitFunction::less_equal: return value <= reference;
    case WaitFunction::equal: return value == reference;
    case WaitFunction::not_equal: return value != reference;
    case WaitFunction::greater_equal: return value >= reference;
    case WaitFunction::greater: return value > reference;
    }
    fault("function {} is unknown", static_cast<unsigned>(function));
}

void expect_aligned(uint64_t address, uint32_t alignment) {
    if (address % alignment != 0) fault("{:#x} is not aligned to {} bytes", address, alignment);
}

void expect_index(Event event, uint32_t index, uint32_t expected) {
    if (index != expected) fault("event {} needs index {}, not {}", static_cast<unsigned>(event), expected, index);
}

class CommandProcessor {
public:
    CommandProcessor(Machine& machine, bool compute_ring)
        : machine_(machine), registers_(machine.registers), caches_(machine.caches), compute_ring_(compute_ring) {}

    void run(hw::CommandRange range, unsigned depth = 0);

private:
    void run_packet(const PacketHeader& header, Body body);
    void set_registers(uint32_t space, Body body);

    void draw_auto(const DrawIndexAuto& packet);
    void draw_indirect(const DrawIndirectMulti& packet, bool indexed);
    void dispatch_indirect(const DispatchIndirect& packet);
    void update_streamout_buffer(const StrmoutBufferUpdate& packet);
    void set_predication(const SetPredication& packet);

    void write_data(const WriteData& packet, Body data);
    void copy_data(const CopyData& packet);
    void dma(const DmaData& packet);
    void store(Engine engine, WriteTarget target, uint64_t address, Body data);

    void event(Body body);
    void release(const ReleaseMem& packet);
    void wait(const WaitRegMem& packet);

    template <class T>
    void write_counters(uint64_t address, const T& value) {
        expect_aligned(address, 8);
        machine_.memory->write(gpu_address(address), value);
    }
    template <class T>
    static T known(const std::optional<T>& value, const char* packet) {
        if (!value) fault("it depends on {}, which this submission has not sent", packet);
        return *value;
    }

    Machine& machine_;
    RegisterFile& registers_;
    Caches& caches_;
    bool compute_ring_;
    uint64_t packets_ = 0, last_zpass_packet_ = ~uint64_t{0};
    std::optional<uint64_t> indirect_base_, index_base_;
    std::optional<uint32_t> index_buffer_size_;
    bool predicate_ = true, visible_ = false;
};

void CommandProcessor::run(hw::CommandRange range, unsigned depth) {
    std::vector<uint32_t> words;
    for (bool chained = true; std::exchange(chained, false);) {
        const uint64_t start = gpu_address(range.address);
        const auto fetch = [&] {
            expect_aligned(start, 4 * fetch_dwords);
            if (range.dwords % fetch_dwords != 0) fault("its {} dwords are not padded to 8", range.dwords);
            const auto* first = reinterpret_cast<const uint32_t*>(machine_.memory->readable(start, 4 * range.dwords));
            words.assign(first, first + range.dwords);
        };
        locate(fetch, [&] { return fmt::format("the command buffer at {:#x}", start); });

        for (size_t position = 0; position < words.size() && !chained;) {
            const PacketHeader header = PacketHeader::unpack(words[position]);
            const auto step = [&] {
                if (++packets_ > most_packets) hang("the submission does not end");
                if (header.type != 3) fault("{:#x} is no header of type 3", words[position]);
                if (body_dwords(header) >= words.size() - position) fault("it runs past the command buffer's end");
                const Body body(words.data() + position + 1, body_dwords(header));
                if (header.opcode != IndirectBuffer::packet_opcode) return run_packet(header, body);
                const auto next = parse<IndirectBuffer>(body);
                range = {next.address, next.size};
                chained = next.chain;
                if (!chained && depth > 0) fault("command buffers nest only two deep");
                if (!chained) run(range, depth + 1);
            };
            locate(step, [&] {
                const hw::Layout* layout = header.type == 3 ? table().find_packet(header.opcode) : nullptr;
                return fmt::format("{} at {:#x}", layout ? layout->name : "the packet", start + 4 * position);
            });
            position += 1 + body_dwords(header);
        }
    }
}

void CommandProcessor::run_packet(const PacketHeader& header, Body body) {
    if (header.predicate && !predicate_) return;
    if (const auto space = register_space(header.opcode)) return set_registers(*space, body);
    const auto on_graphics_ring = [&] {
        if (compute_ring_) fault("a compute ring has no such packet");
    };
    const auto indirect = [&](const auto& packet) {
        return DrawIndirectMulti{.data_offset = packet.data_offset,
                                 .base_vertex_loc = packet.base_vertex_loc,
                                 .start_instance_loc = packet.start_instance_loc,
                                 .count = 1};
    };

    switch (header.opcode) {
    case Nop::packet_opcode: return;
    case ContextControl::packet_opcode:
        if (const auto packet = parse<ContextControl>(body); packet.load || packet.shadow)
            fault("register shadowing is not simulated");
        return;
    case ClearState::packet_opcode: on_graphics_ring(); return registers_.clear_context();

    case IndexType::packet_opcode: return registers_.set(VgtIndexType{parse<IndexType>(body).index_type});
    case NumInstances::packet_opcode: return registers_.set(VgtNumInstances{parse<NumInstances>(body).instances});
    case IndexBase::packet_opcode: index_base_ = gpu_address(parse<IndexBase>(body).address); return;
    case IndexBufferSize::packet_opcode: index_buffer_size_ = parse<IndexBufferSize>(body).indices; return;
    case SetBase::packet_opcode:
        if (parse<SetBase>(body).base_index != 1) fault("only the base of indirect arguments is simulated");
        indirect_base_ = parse<SetBase>(body).address;
        return;
    case SetPredication::packet_opcode: return set_predication(parse<SetPredication>(body));
    case StrmoutBufferUpdate::packet_opcode: return update_streamout_buffer(parse<StrmoutBufferUpdate>(body));

    case DrawIndexAuto::packet_opcode: draw_auto(parse<DrawIndexAuto>(body)); break;
    case DrawIndex2::packet_opcode: {
        const auto packet = parse<DrawIndex2>(body);
        if (packet.source_select != IndexSource::dma) fault("source_select must be dma");
        draw(machine_, {packet.index_count, IndexBuffer{gpu_address(packet.address), packet.max_size}});
        break;
    }
    case DrawIndirect::packet_opcode: draw_indirect(indirect(parse<DrawIndirect>(body)), false); break;
    case DrawIndexIndirect::packet_opcode: draw_indirect(indirect(parse<DrawIndexIndirect>(body)), true); break;
    case DrawIndirectMulti::packet_opcode: draw_indirect(parse<DrawIndirectMulti>(body), false); break;
    case DrawIndexIndirectMulti::packet_opcode: draw_indirect(parse<DrawIndirectMulti>(body), true); break;
    case DispatchDirect::packet_opcode:
    case DispatchIndirect::packet_opcode:
        if (!header.compute) fault("its header lacks the compute bit");
        header.opcode == DispatchDirect::packet_opcode ? dispatch(machine_, parse<DispatchDirect>(body))
                                                       : dispatch_indirect(parse<DispatchIndirect>(body));
        break;

    case WriteData::packet_opcode: write_data(parse<WriteData>(body, true), body.subspan(WriteData::dwords)); break;
    case CopyData::packet_opcode: copy_data(parse<CopyData>(body)); break;
    case DmaData::packet_opcode: dma(parse<DmaData>(body)); break;

    case EventWrite::packet_opcode: return event(body);
    case ReleaseMem::packet_opcode: return release(parse<ReleaseMem>(body));
    case WaitRegMem::packet_opcode: return wait(parse<WaitRegMem>(body));
    case PfpSyncMe::packet_opcode: on_graphics_ring(); return caches_.sync_prefetch_parser();
    case AcquireMem::packet_opcode: {
        const auto packet = parse<AcquireMem>(body);
        if (packet.base != 0 || packet.size < hw::bit_mask(40)) fault("a range other than all memory is not simulated");
        if (packet.sh_icache_action) machine_.launcher.forget_code();
        return caches_.acquire(packet);
    }
    default: fault("opcode {:#x} is unknown", header.opcode);
    }
    caches_.end_work();
}

void CommandProcessor::set_registers(uint32_t space, Body body) {
    const uint32_t offset = parse<SetShReg>(body, true).offset;
    if (compute_ring_ && space == context_registers) fault("a compute ring has no context registers");
    if (offset + body.size() - 1 > register_space_size) fault("offset {:#x} is outside the packet's registers", offset);
    for (uint32_t i = 1; i < body.size(); ++i) registers_.write(space + offset + i - 1, body[i]);
}

void CommandProcessor::draw_auto(const DrawIndexAuto& packet) {
    if (packet.source_select != IndexSource::auto_index) fault("source_select must be auto_index");
    if (!packet.use_opaque) return draw(machine_, {packet.index_count});
    const uint32_t filled = registers_.get<VgtStrmoutDrawOpaqueBufferFilledSize>().bytes;
    const uint32_t offset = registers_.get<VgtStrmoutDrawOpaqueOffset>().bytes;
    const uint32_t stride = 4 * registers_.get<VgtStrmoutDrawOpaqueVertexStride>().in_dwords;
    if (stride > 0 && filled > offset) draw(machine_, {(filled - offset) / stride});
}

void CommandProcessor::draw_indirect(const DrawIndirectMulti& packet, bool indexed) {
    const auto argument = [&](uint64_t address) {
        expect_aligned(address, 4);
        return machine_.read<uint32_t>(Unit::prefetch_parser, address);
    };
    const uint32_t draws =
        packet.count_indirect_enable ? std::min(packet.count, argument(packet.count_address)) : packet.count;
    for (uint32_t i = 0; i < draws; ++i) {
        const uint64_t address = known(indirect_base_, "SET_BASE") + packet.data_offset + uint64_t{i} * packet.stride;
        Draw work{argument(address)};
        registers_.set(VgtNumInstances{argument(address + 4)});
        if (indexed) {
            const uint32_t first = argument(address + 8), size = known(index_buffer_size_, "INDEX_BUFFER_SIZE");
            work.indices = {known(index_base_, "INDEX_BASE"), size, first};
        }
        const uint64_t bases = address + (indexed ? 12 : 8);
        registers_.write(sh_registers + packet.base_vertex_loc, argument(bases));
        registers_.write(sh_registers + packet.start_instance_loc, argument(bases + 4));
        if (packet.draw_index_enable) registers_.write(sh_registers + packet.draw_index_loc, i);
        draw(machine_, work);
        caches_.end_work();
    }
}

void CommandProcessor::dispatch_indirect(const DispatchIndirect& packet) {
    const auto groups =
        machine_.read<std::array<uint32_t, 3>>(compute_ring_ ? Unit::micro_engine : Unit::prefetch_parser,
                                               known(indirect_base_, "SET_BASE") + packet.data_offset);
    dispatch(machine_, {groups[0], groups[1], groups[2], packet.compute_shader_en, packet.partial_tg_en,
                        packet.force_start_at_000});
}

void CommandProcessor::update_streamout_buffer(const StrmoutBufferUpdate& packet) {
    Streamout& streamout = machine_.streamout;
    if (packet.store_filled_size) {
        const uint32_t size = streamout.filled_size(packet.buffer);
        store(Engine::me, WriteTarget::memory, packet.destination, {&size, 1});
    }
    if (packet.offset_source == OffsetSource::packet) streamout.set_offset(packet.buffer, packet.source);
    if (packet.offset_source == OffsetSource::memory)
        streamout.set_offset(packet.buffer, machine_.read<uint32_t>(Unit::micro_engine, packet.source) / 4);
}

// Counters come in pairs, from the query's start and end.
void CommandProcessor::set_predication(const SetPredication& packet) {
    const auto counter = [&](uint64_t index) {
        const auto value = machine_.read<uint64_t>(Unit::prefetch_parser, packet.address + 8 * index);
        if (!(value & counter_ready) && !packet.no_wait) hang("it waits for a counter that nothing will write");
        return value;
    };
    const bool before = packet.continues && visible_;
    switch (packet.operation) {
    case PredicateOp::clear: predicate_ = true; return;
    case PredicateOp::zpass:
        expect_aligned(packet.address, 16);
        visible_ = before;
        for (uint64_t i = 0; i < machine_.chip.render_backends; ++i) visible_ |= counter(2 * i) != counter(2 * i + 1);
        break;
    case PredicateOp::primcount:  // "visible" is that no stream overflowed
        visible_ = (before || !packet.continues) && counter(2) - counter(0) == counter(3) - counter(1);
        break;
    case PredicateOp::bool64: visible_ = machine_.read<uint64_t>(Unit::prefetch_parser, packet.address) != 0; break;
    default: fault("operation {} is unknown", static_cast<unsigned>(packet.operation));
    }
    predicate_ = visible_ == packet.draw_if_visible;
}

void CommandProcessor::store(Engine engine, WriteTarget target, uint64_t address, Body data) {
    if (target == WriteTarget::reg) {
        for (const uint32_t value : data) registers_.write(address++, value);
        return;
    }
    if (target != WriteTarget::memory && target != WriteTarget::l2 && target != WriteTarget::memory_grbm)
        fault("dst_sel {} is not simulated", static_cast<unsigned>(target));
    address = gpu_address(address);
    expect_aligned(address, 4);
    std::memcpy(machine_.memory->writable(address, data.size_bytes()), data.data(), data.size_bytes());
    if (engine == Engine::me) caches_.write(Unit::micro_engine, address, data.size_bytes());
}

void CommandProcessor::write_data(const WriteData& packet, Body data) {
    store(packet.engine, packet.dst_sel, packet.address, packet.one_address && !data.empty() ? data.last(1) : data);
}

void CommandProcessor::copy_data(const CopyData& packet) {
    const Unit unit = packet.engine == Engine::me ? Unit::micro_engine : Unit::prefetch_parser;
    const auto source = [&](uint32_t i) -> uint32_t {
        switch (packet.src_sel) {
        case CopySource::reg: return registers_.read(packet.source + i);
        case CopySource::memory:
        case CopySource::l2: return machine_.read<uint32_t>(unit, packet.source + uint64_t{4} * i);
        case CopySource::immediate: return packet.source >> 32 * i;
        default: fault("src_sel {} is not simulated", static_cast<unsigned>(packet.src_sel));
        }
    };
    using Pair = std::array<uint32_t, 2>;
    const Pair words = packet.src_sel == CopySource::timestamp ? std::bit_cast<Pair>(timestamp())
                                                               : Pair{source(0), packet.is_64_bit ? source(1) : 0};
    store(packet.engine, packet.dst_sel, packet.destination, Body(words).first(1 + packet.is_64_bit));
}

void CommandProcessor::dma(const DmaData& packet) {
    const uint64_t size = packet.byte_count, from = gpu_address(packet.source), to = gpu_address(packet.destination);
    const bool fills = packet.src_sel == DmaSource::data;
    if (packet.raw_wait) caches_.finish_dma();
    if (size > 0 && packet.dst_sel == DmaTarget::nowhere) {
        machine_.memory->readable(from, size);  // a prefetch
    } else if (size > 0) {
        if ((!fills && packet.src_sel != DmaSource::l2) || packet.dst_sel != DmaTarget::l2)
            fault("a transfer that bypasses the L2 cache is not simulated");
        std::byte* data = machine_.memory->writable(to, size);
        if (fills) {
            expect_aligned(to | size, 4);
            std::fill_n(reinterpret_cast<uint32_t*>(data), size / 4, static_cast<uint32_t>(packet.source));
        } else {
            caches_.read(Unit::dma, from, size);
            std::memmove(data, machine_.memory->readable(from, size), size);
        }
        caches_.write(Unit::dma, to, size);
    }
    if (packet.cp_sync) caches_.finish_dma();
}

void CommandProcessor::event(Body body) {
    const auto [event, index] = parse<EventWrite>(body, true);
    const auto address = [&] {
        if (body.size() != 3) fault("it has {} dwords, not 3", body.size());
        return body[1] | uint64_t{body[2]} << 32;
    };
    switch (event) {
    case Event::vs_partial_flush:
    case Event::ps_partial_flush:
    case Event::cs_partial_flush: expect_index(event, index, 4); return caches_.partial_flush(event);
    case Event::zpass_done:
        expect_index(event, index, 1);
        for (uint64_t i = 0; i < machine_.chip.render_backends; ++i)
            write_counters(address() + 16 * i, machine_.samples_passed[i] | counter_ready);
        last_zpass_packet_ = packets_;
        return;
    case Event::sample_pipelinestat:
        expect_index(event, index, 2);
        return write_counters(address(), machine_.statistics);
    case Event::sample_streamoutstats:
    case Event::sample_streamoutstats1:
    case Event::sample_streamoutstats2:
    case Event::sample_streamoutstats3: {
        expect_index(event, index, 3);
        const auto& counters = machine_.streamout.counters(static_cast<unsigned>(event) % 4);
        return write_counters(address(), std::array{counters.needed | counter_ready, counters.written | counter_ready});
    }
    case Event::so_vgtstreamout_flush:
        machine_.streamout.flush();
        return registers_.set(CpStrmoutCntl{.offset_update_done = true});
    // These concern metadata, batches and counters that always run here.
    case Event::vgt_flush:
    case Event::vgt_streamout_sync:
    case Event::break_batch:
    case Event::flush_dfsm:
    case Event::flush_and_inv_cb_meta:
    case Event::flush_and_inv_db_meta:
    case Event::pipelinestat_start:
    case Event::pipelinestat_stop: return expect_index(event, index, 0);
    default: fault("event {} is not simulated in this packet", static_cast<unsigned>(event));
    }
}

void CommandProcessor::release(const ReleaseMem& packet) {
    switch (packet.event) {
    case Event::cs_done:
    case Event::ps_done: expect_index(packet.event, packet.index, 6); break;
    case Event::bottom_of_pipe_ts:
    case Event::cache_flush_ts:
    case Event::cache_flush_and_inv_ts:
    case Event::flush_and_inv_cb_data_ts:
    case Event::flush_and_inv_db_data_ts:
        expect_index(packet.event, packet.index, 5);
        // Mesa 25.0's si_fence.c records this erratum.
        if (!compute_ring_ && last_zpass_packet_ + 1 != packets_)
            hang("on GFX9, a ZPASS_DONE must come directly before an event at the end of the pipeline");
        break;
    default: fault("event {} does not happen at the end of the pipeline", static_cast<unsigned>(packet.event));
    }
    caches_.release(packet);
    switch (packet.data_sel) {
    case ReleaseData::discard: return;
    case ReleaseData::value_32:
        expect_aligned(packet.address, 4);
        return machine_.memory->write(gpu_address(packet.address), static_cast<uint32_t>(packet.data));
    case ReleaseData::value_64: return write_counters(packet.address, packet.data);
    case ReleaseData::timestamp: return write_counters(packet.address, timestamp());
    }
    fault("data_sel {} is unknown", static_cast<unsigned>(packet.data_sel));
}

void CommandProcessor::wait(const WaitRegMem& packet) {
    const uint64_t address = gpu_address(packet.address);
    const uint32_t value = packet.in_memory ? machine_.memory->read<uint32_t>(address) : registers_.read(address);
    if (!holds(packet.function, value & packet.mask, packet.reference))
        hang("it waits on {:#x} at {:#x}, which nothing will change", value, address);
    if (packet.in_memory) caches_.waited_for(address);
    if (!packet.in_memory && address == CpStrmoutCntl::reg) machine_.streamout.waited();
    if (packet.engine == Engine::pfp) caches_.sync_prefetch_parser();
}

}  // namespace

void execute(Machine& machine, const Memory& memory, const Commands& commands) {
    machine.memory = &memory;
    machine.registers.forget();
    machine.streamout.begin_submission();
    machine.caches.begin_submission(commands.invalidate_caches);
    machine.launcher.forget_code();
    CommandProcessor processor(machine, commands.compute_ring);
    for (const hw::CommandRange& range : commands.buffers) processor.run(range);
}

}  // namespace tepui::sim::amd
