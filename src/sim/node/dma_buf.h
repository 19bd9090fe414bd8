// The files by which processes share: a dma-buf is a buffer's memfd, and a sync file is an eventfd that is born
// signalled.
//
// Each process has a simulator of its own. So what a kernel would know of an exported buffer travels in a label behind
// its last page, which lseek does not count.
#pragma once

#include <sys/types.h>

#include "sim/node/buffer.h"

namespace tepui::sim {

// A new descriptor, or -1.
int export_dma_buf(Buffer& buffer, bool close_on_exec);
// Any memfd will do. Null if `fd` is none.
std::shared_ptr<Buffer> import_dma_buf(int fd);
// Where lseek finds the end of a file of this size.
off_t end_without_label(int fd, off_t size);

int create_sync_file();
// Whether it is a sync file that has signalled. The simulated kernel waits for no other.
bool is_signalled(int fd);

// The ioctls of both kinds of file. Returns 0 or -errno, which is ENOTTY for another file or request.
int shared_file_ioctl(int fd, unsigned long request, void* argument);

}  // namespace tepui::sim
