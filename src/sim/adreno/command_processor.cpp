// The command processor: reads packets, keeps the groups of draw state, and sets the other units to work.
#include "sim/adreno/command_processor.h"

#include <algorithm>
#include <atomic>
#include <bit>
#include <utility>

#include "hw/adreno/packet.h"
#include "hw/table.h"
#include "sim/adreno/work.h"
#include "util/arithmetic.h"

namespace tepui::sim::adreno {
namespace {

using Words = std::span<const uint32_t>;

// The kernel's ring calls the first level.
constexpr unsigned most_levels = 2;
constexpr uint32_t most_indirect_draws = 1 << 20;

// Dwords from `least` on may be missing, and count as zeros.
template <class Packet>
Packet parse(Words payload, size_t least = Packet::dwords) {
    if (payload.size() < least) fault("it has {} dwords, and needs {}", payload.size(), least);
    std::array<uint32_t, Packet::dwords> words{};
    std::copy_n(payload.begin(), std::min(payload.size(), words.size()), words.begin());
    const auto known = std::bit_cast<decltype(words)>(Packet::known_bits);
    for (size_t i = 0; i < words.size(); ++i)
        if (words[i] & ~known[i]) fault("dword {} has the unknown bits {:#x}", i, words[i] & ~known[i]);
    return Packet::from(words.data());
}

// The part of a packet whose layout depends on what came before.
class Tail {
public:
    Tail(Words payload, size_t first) : words_(payload.subspan(first)) {}

    uint32_t word() {
        if (words_.empty()) fault("it is too short");
        return std::exchange(words_, words_.subspan(1)).front();
    }
    uint64_t address() {
        const uint64_t low = word();
        return low | uint64_t{word()} << 32;
    }

private:
    Words words_;
};

template <class T>
bool holds(PollTest test, T value, T reference) {
    switch (test) {
    case PollTest::always: return true;
    case PollTest::less: return value < reference;
    case PollTest::less_equal: return value <= reference;
    case PollTest::equal: return value == reference;
    case PollTest::not_equal: return value != reference;
    case PollTest::greater_equal: return value >= reference;
    case PollTest::greater: return value > reference;
    }
    fault("the comparison is unknown");
}

// Which groups of draw state count, and what CP_COND_REG_EXEC tests.
enum class Pass : uint8_t { none, binning, gmem, sysmem };

template <class Packet>
bool is_for(Pass pass, const Packet& packet) {
    return pass == Pass::binning ? packet.binning : pass == Pass::gmem ? packet.gmem : packet.sysmem;
}

class CommandProcessor {
public:
    explicit CommandProcessor(Machine& machine) : machine_(machine), memory_(*machine.memory) {}

    void run(uint64_t address, uint64_t dwords) {
        const Words words = words_at(address, dwords);
        for (size_t at = 0; at < words.size();) {
            const PacketHeader header = PacketHeader::unpack(words[at]);
            const auto perform = [&]() -> size_t {
                if (header.kind == PacketHeader::invalid) fault("{:#010x} is no header of type 4 or 7", words[at]);
                if (header.dwords >= words.size() - at) fault("it runs past the end of its buffer");
                const Words payload = words.subspan(at + 1, header.dwords);
                if (header.kind == PacketHeader::command) return command(header.number, payload);
                for (uint32_t i = 0; i < payload.size(); ++i) write_register(header.number + i, payload[i]);
                return 0;
            };
            const size_t skipped = locate(perform, [&] { return name_packet(header, address + 4 * at); });
            at += 1 + header.dwords + skipped;
        }
    }

private:
    static std::string name_packet(PacketHeader header, uint64_t address) {
        const hw::Layout* known = header.kind == PacketHeader::command ? table().find_packet(header.number) : nullptr;
        return fmt::format("{} at {:#x}", known ? known->name : "the packet", address);
    }

    Words words_at(uint64_t address, uint64_t dwords, Unit unit = Unit::command_processor) const {
        if (address % 4 != 0) fault("{:#x} is not aligned to 4 bytes", address);
        if (dwords == 0) return {};
        return {reinterpret_cast<const uint32_t*>(machine_.readable(unit, address, 4 * dwords)), dwords};
    }
    uint32_t word_at(uint64_t address) const { return words_at(address, 1)[0]; }

    // Returns how many dwords behind the packet are skipped.
    size_t command(uint32_t opcode, Words payload) {
        switch (opcode) {
        case CpCondRegExec::packet_opcode: return skipped(parse<CpCondRegExec>(payload));
        case CpCondExec::packet_opcode: return skipped(parse<CpCondExec>(payload));
        default: perform(opcode, payload); return 0;
        }
    }

    void perform(uint32_t opcode, Words payload) {
        switch (opcode) {
        // There is no preemption here, and to skip a buffer only saves time.
        case CpSetAmble::packet_opcode:
        case CpSkipIb2EnableGlobal::packet_opcode:
        case CpSkipIb2EnableLocal::packet_opcode:
        case CpSetSubdrawSize::packet_opcode:
        case CpWaitMemWrites::packet_opcode:
        case CpNop::packet_opcode: return;
        case CpIndirectBuffer::packet_opcode: return call(parse<CpIndirectBuffer>(payload));
        case CpWaitForIdle::packet_opcode: return machine_.caches.wait_for_idle();
        case CpWaitForMe::packet_opcode: return machine_.caches.wait_for_micro_engine();
        case CpWaitRegMem::packet_opcode: return wait(polls_true(parse<CpWaitRegMem>(payload)));
        case CpWaitMemGte::packet_opcode: return wait(parse<CpWaitMemGte>(payload));
        case CpRegTest::packet_opcode: return test(parse<CpRegTest>(payload));

        case CpSetMarker::packet_opcode: return set_marker(parse<CpSetMarker>(payload).mode);
        case CpSetMode::packet_opcode: immediate_state_ = parse<CpSetMode>(payload).immediate_state; return;
        case CpSetVisibilityOverride::packet_opcode:
            all_visible_ = parse<CpSetVisibilityOverride>(payload).all_visible;
            return;
        case CpSetBinData5::packet_opcode: return machine_.visibility.select_bin(parse<CpSetBinData5>(payload));

        case CpSetDrawState::packet_opcode:
            for (size_t i = 0; i < payload.size(); i += CpSetDrawState::dwords)
                set_group(parse<CpSetDrawState>(payload.subspan(i)));
            return;
        case CpContextRegBunch::packet_opcode:
            for (size_t i = 0; i < payload.size(); i += CpContextRegBunch::dwords)
                write_named(parse<CpContextRegBunch>(payload.subspan(i)));
            return;
        case CpRegWrite::packet_opcode: return write_named(parse<CpRegWrite>(payload));
        case CpLoadState6Geom::packet_opcode:
        case CpLoadState6Frag::packet_opcode:
        case CpLoadState6::packet_opcode: return load_state(parse<CpLoadState6>(payload), payload);

        case CpDrawIndxOffset::packet_opcode: return draw_directly(payload);
        case CpDrawAuto::packet_opcode: return draw_captured(parse<CpDrawAuto>(payload));
        case CpDrawIndirectMulti::packet_opcode: return draw_indirectly(parse<CpDrawIndirectMulti>(payload), payload);
        case CpExecCs::packet_opcode: return launch(std::bit_cast<Groups>(parse<CpExecCs>(payload)));
        case CpExecCsIndirect::packet_opcode:
            return launch(machine_.read<Groups>(Unit::command_processor, parse<CpExecCsIndirect>(payload).address));
        case CpBlit::packet_opcode:
            if (parse<CpBlit>(payload).op != BlitOp::scale) fault("the operation is unknown");
            return blit(machine_);
        case CpEventWrite::packet_opcode: return event(payload);

        case CpMemWrite::packet_opcode: {
            const uint64_t address = parse<CpMemWrite>(payload).address;
            return write_words(address, payload.subspan(CpMemWrite::dwords));
        }
        case CpMemToMem::packet_opcode: return sum(parse<CpMemToMem>(payload, 5), (payload.size() - 3) / 2);
        case CpMemcpy::packet_opcode: return copy(parse<CpMemcpy>(payload));
        case CpRegToMem::packet_opcode: return copy(parse<CpRegToMem>(payload));
        case CpMemToReg::packet_opcode: return copy(parse<CpMemToReg>(payload));
        case CpCondWrite5::packet_opcode: return write_if(parse<CpCondWrite5>(payload));
        default: fault("opcode {:#x} is unknown", opcode);
        }
    }

    // Flow

    void call(const CpIndirectBuffer& packet) {
        if (in_group_) fault("a group of draw state cannot call");
        if (++level_ > most_levels) fault("buffers nest only {} deep", most_levels);
        run(packet.address, packet.size);
        --level_;
    }

    template <class Packet>
    bool polls_true(const Packet& packet) const {
        const uint32_t value =
            (packet.poll == Poll::memory ? word_at(packet.address) : read_register(packet.address)) & packet.mask;
        return packet.is_signed ? holds<int32_t>(packet.function, value, packet.reference)
                                : holds(packet.function, value, packet.reference);
    }

    // All earlier work is done, so nothing can change any more.
    static void wait(bool is_over) {
        if (!is_over) hang("it waits for a value that nothing writes");
    }
    void wait(const CpWaitMemGte& packet) const {
        wait(static_cast<int32_t>(word_at(packet.address) - packet.reference) >= 0);
    }

    void test(const CpRegTest& packet) { predicate_ = read_register(packet.source) >> packet.bit & 1; }

    size_t skipped(const CpCondRegExec& packet) const {
        if (packet.test != ExecTest::predicate && packet.test != ExecTest::render_mode)
            fault("the test is not simulated");
        return (packet.test == ExecTest::predicate ? predicate_ : is_for(pass_, packet)) ? 0 : packet.skip;
    }
    size_t skipped(const CpCondExec& packet) const {
        return word_at(packet.flag_address) != 0 && word_at(packet.time_address) < packet.reference ? 0 : packet.skip;
    }

    void set_marker(Marker marker) {
        switch (marker) {
        case Marker::bin_visibility: pass_ = Pass::binning; return;
        case Marker::bin_render_start: pass_ = Pass::gmem; return;
        case Marker::direct_render:
        case Marker::bin_direct: pass_ = Pass::sysmem; return;
        case Marker::bin_end_of_draws:
        case Marker::bin_resolve:
        case Marker::bin_render_end:
        case Marker::compute:
        case Marker::blit_2d: pass_ = Pass::none; return;
        }
        fault("the mode is unknown");
    }

    // State

    uint32_t read_register(uint32_t address) const {
        const uint32_t statistic = address - RbbmPipestat::reg, clock = address - CpAlwaysOnCounter::reg;
        if (statistic < 2 * RbbmPipestat::reg_count) {
            if (!machine_.caches.is_idle()) fault("it reads a counter with no CP_WAIT_FOR_IDLE after the last work");
            return machine_.counters.statistics[statistic / 2] >> statistic % 2 * 32;
        }
        return clock < 2 ? clock_ticks() >> clock * 32 : machine_.registers.read(address);
    }

    void write_register(uint32_t address, uint32_t value) {
        machine_.registers.write(address, value);
        if (address < VscBinSize::reg && address - CpScratch::reg >= CpScratch::reg_count)
            fault("the kernel protects {}", table().register_name(address));
        if (address == RbCcuCntl::reg && !machine_.caches.is_idle())
            fault("RB_CCU_CNTL is written with no CP_WAIT_FOR_IDLE after the last work");
        if (address == VpcSoMappingWptr::reg) machine_.streamout.seek(VpcSoMappingWptr::unpack(value));
        if (address == VpcSoMappingPort::reg) machine_.streamout.append(VpcSoMappingPort::unpack(value));
    }
    template <class Packet>
    void write_named(const Packet& packet) {
        write_register(packet.target, packet.value);
    }

    // A group runs before the next draw that is not skipped, if it is meant for the pass.
    void set_group(const CpSetDrawState& group) {
        if (in_group_) fault("a group of draw state cannot set another");
        pending_groups_ &= group.disable_all_groups ? 0 : ~(1U << group.group);
        if (group.disable || group.disable_all_groups) return;
        groups_[group.group] = group;
        pending_groups_ |= 1U << group.group;
        if (immediate_state_ || group.load_immediately) load_group(group.group);
    }

    void load_group(uint32_t number) {
        const CpSetDrawState& group = groups_[number];
        if (!is_for(pass_, group)) return;
        pending_groups_ &= ~(1U << number);
        in_group_ = true;
        locate([&] { run(group.address, group.size); }, [&] { return fmt::format("group {}", number); });
        in_group_ = false;
    }

    void load_groups() {
        if (in_group_) fault("a group of draw state cannot start work");
        for (const unsigned number : SetBits(pending_groups_)) load_group(number);
    }

    // Code and descriptors are only fetched ahead: shaders find them by their registers.
    void load_state(const CpLoadState6& packet, Words payload) {
        const bool constants = packet.type == StateType::constants_or_textures;
        if (packet.block < StateBlock::vs_shader || packet.block > StateBlock::cs_shader ||
            !(constants || packet.type == StateType::ubos))
            return;
        LoadedState& loaded = machine_.loaded(
            static_cast<StageKind>(static_cast<int>(packet.block) - static_cast<int>(StateBlock::vs_shader)));
        const std::span<uint32_t> file = constants ? std::span<uint32_t>(loaded.constants) : loaded.uniform_buffers;
        const size_t unit = constants ? 4 : UboDescriptor::dwords, first = packet.first * unit,
                     size = packet.count * unit;
        if (!range_fits(first, size, file.size()))
            fault("it loads past the end of the stage's {} entries", file.size() / unit);

        Words words = payload.subspan(CpLoadState6::dwords);
        if (packet.source == StateSource::indirect) {
            if (constants && packet.address % 16 != 0)
                fault("constants at {:#x} are not aligned to 16 bytes", packet.address);
            words = words_at(packet.address, size, Unit::constants);
        } else if (packet.source != StateSource::direct) {
            fault("the source is not simulated");
        }
        if (words.size() != size) fault("it has {} dwords of data, and needs {}", words.size(), size);
        std::ranges::copy(words, &file[first]);
    }

    // Work

    // Returns whether any of the draw reaches the bin. Then its state is loaded.
    bool prepare(Draw& work) {
        if (pass_ == Pass::none) fault("no CP_SET_MARKER has begun a pass");
        if (work.count == 0 || work.instances == 0) return false;
        if (!all_visible_) fault("no CP_SET_VISIBILITY_OVERRIDE says whether there is a visibility stream");
        if (work.initiator.use_visibility && !*all_visible_) {
            work.visible = machine_.visibility.next_draw(work.instances);
            if (work.visible->empty()) return false;
        }
        load_groups();
        return true;
    }

    void draw_directly(Words payload) {
        const auto initiator = parse<DrawInitiator>(payload);
        const bool indexed = initiator.source == IndexSource::memory;
        const auto packet = parse<CpDrawIndxOffset>(payload, indexed ? CpDrawIndxOffset::dwords : 3);
        Draw work{initiator, packet.count, packet.instances};
        if (indexed) work.indices = {packet.index_address, packet.max_indices, packet.first_index};
        if (prepare(work)) draw(machine_, std::move(work));
    }

    void draw_captured(const CpDrawAuto& packet) {
        const uint32_t end = word_at(packet.bytes_address), size = end - std::min(end, packet.bytes_offset);
        Draw work{parse<DrawInitiator>({&packet.initiator, 1}), packet.stride ? size / packet.stride : 0,
                  packet.instances};
        if (prepare(work)) draw(machine_, std::move(work));
    }

    void draw_indirectly(const CpDrawIndirectMulti& packet, Words payload) {
        const bool indexed = packet.kind == IndirectDraw::indexed || packet.kind == IndirectDraw::counted_indexed;
        Tail tail(payload, CpDrawIndirectMulti::dwords);
        std::optional<IndexBuffer> indices;
        if (indexed) indices = IndexBuffer{tail.address(), tail.word(), 0};
        const uint64_t first = tail.address();
        const uint32_t draws =
            packet.kind >= IndirectDraw::counted ? std::min(packet.draws, word_at(tail.address())) : packet.draws;
        const uint32_t stride = tail.word();
        if (draws > most_indirect_draws) hang("{} draws outlast the timeout", draws);

        for (uint32_t i = 0; i < draws; ++i) {
            const Words arguments = words_at(first + uint64_t{i} * stride, indexed ? 5 : 4);
            if (indexed) indices->first = arguments[2];
            const uint32_t first_vertex = arguments[indexed ? 3 : 2], first_instance = arguments.back();
            machine_.registers.set(VfdIndexOffset{first_vertex});
            machine_.registers.set(VfdInstanceStartOffset{first_instance});
            Draw work{parse<DrawInitiator>(payload), arguments[0], arguments[1], indices};
            if (!prepare(work)) continue;
            if (auto& constants = machine_.loaded(StageKind::vertex).constants; packet.constant != 0)
                std::ranges::copy(std::array{i, first_vertex, first_instance},
                                  &constants[size_t{4} * packet.constant % constants.size()]);
            draw(machine_, std::move(work));
        }
    }

    using Groups = std::array<uint32_t, 3>;
    void launch(const Groups& groups) {
        load_groups();
        dispatch(machine_, groups);
    }

    void event(Words payload) {
        const auto packet = parse<CpEventWrite>(payload, 1);
        Counters& counters = machine_.counters;
        machine_.caches.event(packet.event);
        switch (packet.event) {
        case Event::cache_flush_ts:
        case Event::rb_done_ts:
        case Event::ccu_resolve_ts:
        case Event::ccu_flush_depth_ts:
        case Event::ccu_flush_color_ts:
            parse<CpEventWrite>(payload);
            // The CPU may be polling it.
            std::atomic_thread_fence(std::memory_order_release);
            return packet.timestamp ? memory_.write(packet.address, clock_ticks())
                                    : memory_.write(packet.address, packet.value);
        case Event::start_primitive_ctrs:
        case Event::stop_primitive_ctrs: counters.primitives_on = packet.event == Event::start_primitive_ctrs; return;
        case Event::start_fragment_ctrs:
        case Event::stop_fragment_ctrs: counters.fragments_on = packet.event == Event::start_fragment_ctrs; return;
        case Event::start_compute_ctrs:
        case Event::stop_compute_ctrs: counters.compute_on = packet.event == Event::start_compute_ctrs; return;
        case Event::write_primitive_counts: return machine_.streamout.write_counts();
        case Event::flush_so_0:
        case Event::flush_so_1:
        case Event::flush_so_2:
        case Event::flush_so_3:
            return machine_.streamout.flush_offset(static_cast<uint32_t>(packet.event) -
                                                   static_cast<uint32_t>(Event::flush_so_0));
        case Event::zpass_done:
            if (!machine_.registers.get<RbSampleCounterCntl>().copy) return;
            return memory_.write(machine_.registers.get<RbSampleCounterBase>().address, counters.samples_passed);
        case Event::ccu_resolve: return resolve(machine_);
        case Event::binning_start: return machine_.visibility.start_binning();
        case Event::binning_end: return machine_.visibility.finish_binning();
        case Event::ccu_invalidate_depth:
        case Event::ccu_invalidate_color:
        case Event::cache_invalidate:
        case Event::lrz_flush:
        case Event::label: return;
        }
        fault("event {} is unknown", static_cast<unsigned>(packet.event));
    }

    // Memory

    void write_words(uint64_t address, Words words) const {
        if (!words.empty())
            std::memmove(memory_.writable(address, words.size_bytes()), words.data(), words.size_bytes());
    }

    void sum(const CpMemToMem& packet, size_t terms) const {
        const uint64_t sources[] = {packet.a, packet.b, packet.c};
        uint64_t total = 0;
        for (size_t i = 0; i < std::min(terms, std::size(sources)); ++i) {
            const uint64_t term =
                packet.wide ? machine_.read<uint64_t>(Unit::command_processor, sources[i]) : word_at(sources[i]);
            total += packet.negate >> i & 1 ? -term : term;
        }
        packet.wide ? memory_.write(packet.target, total) : memory_.write(packet.target, static_cast<uint32_t>(total));
    }

    void copy(const CpMemcpy& packet) const { write_words(packet.target, words_at(packet.source, packet.size)); }

    void copy(const CpRegToMem& packet) const {
        if (packet.accumulate) fault("accumulation is not simulated");
        for (uint32_t i = 0; i < std::max(packet.count, 1U); ++i)
            memory_.write(packet.address + uint64_t{4} * i, read_register(packet.source + i));
    }

    void copy(const CpMemToReg& packet) {
        for (uint32_t i = 0; const uint32_t word : words_at(packet.address, std::max(packet.count, 1U)))
            write_register(packet.target + i++, packet.shift_by_2 ? word << 2 : word);
    }

    void write_if(const CpCondWrite5& packet) {
        if (!polls_true(packet)) return;
        packet.write_memory ? memory_.write(packet.target, packet.value) : write_named(packet);
    }

    Machine& machine_;
    const Memory& memory_;
    unsigned level_ = 1;
    Pass pass_ = Pass::none;
    bool predicate_ = false, immediate_state_ = false, in_group_ = false;
    std::optional<bool> all_visible_;
    std::array<CpSetDrawState, 32> groups_{};
    uint32_t pending_groups_ = 0;  // a mask
};

}  // namespace

void execute(Machine& machine, const Memory& memory, std::span<const hw::CommandRange> commands) {
    machine.begin_submission(memory);
    CommandProcessor processor(machine);
    for (const auto [address, dwords] : commands) processor.run(address, dwords);
    locate([&] { machine.caches.end_submission(); }, [] { return std::string("the end of the submission"); });
}

}  // namespace tepui::sim::adreno
