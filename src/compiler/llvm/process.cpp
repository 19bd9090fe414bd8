#include "compiler/llvm/process.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <fmt/core.h>
#include <sched.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include <climits>
#include <cstring>

#include "util/blocked_signals.h"
#include "util/hash.h"

namespace tepui::jit {
namespace {

constexpr std::string_view in_build_tree = "src/compiler/llvm/tepui-jit";
constexpr int build_tree_depth = 3;  // of the deepest folder that links this code

struct Launch {
    const char* path;
    posix_spawn_file_actions_t files;
    posix_spawnattr_t attributes;

    // The socket becomes standard input. A process group of its own keeps the terminal's signals from the helper.
    Launch(const char* program, int socket) : path(program) {
        posix_spawn_file_actions_init(&files);
        posix_spawn_file_actions_adddup2(&files, socket, STDIN_FILENO);
        posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
        posix_spawn_file_actions_adddup2(&files, STDOUT_FILENO, STDERR_FILENO);
        posix_spawn_file_actions_addclosefrom_np(&files, STDERR_FILENO + 1);
        posix_spawn_file_actions_addchdir_np(&files, "/");
        posix_spawnattr_init(&attributes);
        sigset_t none;
        sigemptyset(&none);
        posix_spawnattr_setsigmask(&attributes, &none);
        posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETPGROUP);
    }
    ~Launch() {
        posix_spawn_file_actions_destroy(&files);
        posix_spawnattr_destroy(&attributes);
    }
};

// An empty environment keeps the host's LD_PRELOAD out.
int launch_and_exit(void* argument) {
    Launch& launch = *static_cast<Launch*>(argument);
    char* const arguments[] = {const_cast<char*>(launch.path), nullptr};
    pid_t helper = 0;
    return posix_spawn(&helper, launch.path, &launch.files, &launch.attributes, arguments, &arguments[1]);
}

Failure cannot_start(const std::string& path, int error) {
    return {fmt::format("cannot start {}: {}", path, strerrordesc_np(error))};
}

}  // namespace

Result<HelperFile> find_helper() {
    Dl_info library{};
    char resolved[PATH_MAX];
    struct stat own{};
    if (!dladdr(reinterpret_cast<void*>(&launch_and_exit), &library) || !realpath(library.dli_fname, resolved) ||
        stat(resolved, &own) != 0)
        return Failure{"cannot tell where the library is"};

    std::string folder(resolved, std::strrchr(resolved, '/') + 1);
    std::vector<std::string> paths = {folder + TEPUI_JIT_FROM_LIBDIR};
    for (int depth = 0; depth < build_tree_depth; ++depth)
        paths.push_back((folder += "../") + std::string(in_build_tree));
    for (const std::string& path : paths) {
        // The search may leave the library's tree, so it trusts only what has the same owner.
        struct stat file{};
        if (stat(path.c_str(), &file) != 0 || file.st_uid != own.st_uid || !realpath(path.c_str(), resolved)) continue;
        const int64_t stamp[] = {file.st_size, file.st_mtim.tv_sec, file.st_mtim.tv_nsec};
        return HelperFile{resolved, hash_bytes(resolved, std::strlen(resolved), hash_bytes(stamp, sizeof stamp))};
    }
    return Failure{fmt::format("{} is not installed", paths.front())};
}

// A child that is cloned without an exit signal is hidden from wait() and SIGCHLD, but exec would give it one. So such
// a child only spawns the helper, and leaves it an orphan.
Result<Descriptor> start_helper(const std::string& path) {
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) return cannot_start(path, errno);
    Descriptor ours(ends[0]);
    const Descriptor theirs(ends[1]);

    Launch launch(path.c_str(), theirs.get());
    Bytes stack(64 << 10);
    const BlockedSignals blocked;  // the child shares our memory, so no handler may run in it
    const auto start = [&](int signal) {
        return clone(launch_and_exit, stack.data() + stack.size(), CLONE_VM | CLONE_VFORK | signal, &launch);
    };
    pid_t child = start(0);
    if (child < 0 && errno == EINVAL) child = start(SIGCHLD);  // qemu-user has no other kind of child
    if (child < 0) return cannot_start(path, errno);
    int status = 0;
    waitpid(child, &status, __WALL);
    if (WEXITSTATUS(status) != 0) return cannot_start(path, WEXITSTATUS(status));
    return ours;
}

}  // namespace tepui::jit
