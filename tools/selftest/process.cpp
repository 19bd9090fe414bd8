// A rung's process, which may crash, hang or get stuck in the kernel. It leaves its outcome and its log in memory
// files.
#include <fmt/core.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include <csignal>
#include <cstring>
#include <system_error>
#include <thread>

#include "rung.h"
#include "util/blob.h"
#include "util/descriptor.h"

namespace tepui::tools::selftest {
namespace {

using Clock = std::chrono::steady_clock;
using Status = Outcome::Status;

class MemoryFile {
public:
    MemoryFile() : file_(memfd_create("tepui-selftest", MFD_CLOEXEC)) {
        if (!file_) throw std::system_error(errno, std::generic_category(), "cannot make a file in memory");
    }
    int get() const { return file_.get(); }
    std::string contents() const {
        std::string bytes(lseek(get(), 0, SEEK_END), 0);
        bytes.resize(std::max<ssize_t>(pread(get(), bytes.data(), bytes.size(), 0), 0));
        return bytes;
    }

private:
    Descriptor file_;
};

void write_outcome(BlobWriter& writer, const Outcome& outcome) {
    const Miss& miss = outcome.miss;
    writer.write(outcome.status);
    writer.write(miss.cause);
    for (const std::string* text : {&outcome.found, &miss.expected, &miss.actual}) writer.write_string(*text);
    for (const hw::Picture* picture : {&miss.expected_picture, &miss.actual_picture, &miss.difference}) {
        writer.write(std::array{picture->width, picture->height});
        writer.write_vector(picture->pixels);
    }
}

bool read_outcome(BlobReader reader, Outcome& outcome) {
    Miss& miss = outcome.miss;
    outcome.status = reader.read<Status>();
    miss.cause = reader.read<Cause>();
    for (std::string* text : {&outcome.found, &miss.expected, &miss.actual}) *text = reader.read_string();
    for (hw::Picture* picture : {&miss.expected_picture, &miss.actual_picture, &miss.difference}) {
        picture->width = reader.read<uint32_t>();
        picture->height = reader.read<uint32_t>();
        picture->pixels = reader.read_vector<hw::Picture::Pixel>();
    }
    return reader.ok();
}

[[noreturn]] void climb_and_exit(const Rung& rung, const Subject& subject, int result, int log) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    dup2(log, STDOUT_FILENO);
    dup2(log, STDERR_FILENO);
    Outcome outcome{&rung, Status::failed};
    try {
        outcome.found = rung.climb(subject);
        outcome.status = Status::passed;
    } catch (Miss& miss) {
        outcome.miss = std::move(miss);
    } catch (const std::exception& error) {
        outcome.miss = {Cause::installation, "that the rung can run", error.what()};
    }
    BlobWriter writer;
    write_outcome(writer, outcome);
    _exit(write(result, writer.bytes().data(), writer.bytes().size()) < 0 ? 1 : 0);
}

// Nothing if it has not ended by then.
std::optional<int> wait_until(pid_t child, Clock::time_point deadline) {
    for (int status = 0;; std::this_thread::sleep_for(std::chrono::milliseconds(2))) {
        if (waitpid(child, &status, WNOHANG) != 0) return status;
        if (Clock::now() > deadline) return std::nullopt;
    }
}

}  // namespace

Outcome climb_apart(const Rung& rung, const Subject& subject) {
    const MemoryFile result, log;
    const Clock::time_point start = Clock::now();
    std::fflush(nullptr);
    const pid_t child = fork();
    if (child < 0) throw std::system_error(errno, std::generic_category(), "cannot start a process");
    if (child == 0) climb_and_exit(rung, subject, result.get(), log.get());

    const std::optional<int> status = wait_until(child, start + subject.time_limit);
    Outcome outcome{.rung = &rung, .time = duration_cast<std::chrono::milliseconds>(Clock::now() - start)};
    if (!status) {
        kill(child, SIGKILL);
        wait_until(child, Clock::now() + std::chrono::seconds(1));  // one that is stuck in the kernel is left there
    }
    outcome.log = log.contents();
    const std::string bytes = result.contents();
    if (read_outcome(BlobReader(std::as_bytes(std::span(bytes))), outcome)) return outcome;

    outcome.status = Status::failed;
    const std::string ending = !status ? "it has not, and is killed"
                               : WIFSIGNALED(*status)
                                   ? fmt::format("its process died: {}", strsignal(WTERMSIG(*status)))
                                   : fmt::format("its process ended with {}", WEXITSTATUS(*status));
    const Cause if_endless = rung.needs_kernel ? Cause::no_fence : Cause::gpu_fault;
    outcome.miss = {status || !subject.family ? Cause::crash : if_endless,
                    fmt::format("that the rung ends within {} ms", subject.time_limit.count()), ending};
    return outcome;
}

}  // namespace tepui::tools::selftest
