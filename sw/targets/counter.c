/* A QEMU plugin that counts a program's instructions and system calls, and tells the program when
 * it asks.
 *
 * Distributions do not ship the plugin header, so the calls are declared here. They are those that
 * have stayed the same from QEMU 7.2 to 10; only the version that a plugin must claim has moved. */
#include <stdint.h>
#include <stdlib.h>
#include <unistd.h>

#include "meter.h"

#ifndef PLUGIN_VERSION
#define PLUGIN_VERSION 1
#endif

struct block;
typedef void (*on_translation)(uint64_t plugin, struct block* block);
typedef void (*on_execution)(unsigned cpu, void* data);
typedef void (*on_syscall)(uint64_t plugin, unsigned cpu, int64_t number, uint64_t, uint64_t,
                           uint64_t, uint64_t, uint64_t, uint64_t, uint64_t, uint64_t);
enum { READS_NO_REGISTERS = 0 };

size_t qemu_plugin_tb_n_insns(const struct block* block);
void qemu_plugin_register_vcpu_tb_trans_cb(uint64_t plugin, on_translation callback);
void qemu_plugin_register_vcpu_tb_exec_cb(struct block* block, on_execution callback, int flags,
                                          void* data);
void qemu_plugin_register_vcpu_syscall_cb(uint64_t plugin, on_syscall callback);

int qemu_plugin_version = PLUGIN_VERSION;

static struct meter_counts counts; /* exact while the program has one thread */

#pragma GCC diagnostic ignored "-Wunused-parameter"
/* NOLINTBEGIN(misc-unused-parameters, performance-no-int-to-ptr): QEMU fixes the signatures. */

static void count_block(unsigned cpu, void* length) { counts.instructions += (uintptr_t)length; }

static void watch_block(uint64_t plugin, struct block* block) {
  qemu_plugin_register_vcpu_tb_exec_cb(block, count_block, READS_NO_REGISTERS,
                                       (void*)qemu_plugin_tb_n_insns(block));
}

/* QEMU and the program share their file descriptors. */
static void answer(uint64_t plugin, unsigned cpu, int64_t number, uint64_t question,
                   uint64_t descriptor, uint64_t a3, uint64_t a4, uint64_t a5, uint64_t a6,
                   uint64_t a7, uint64_t a8) {
  counts.system_calls++;
  if (question != METER_QUESTION) return;
  if (write((int)descriptor, &counts, sizeof counts) != sizeof counts) abort();
}

int qemu_plugin_install(uint64_t plugin, const void* qemu, int argc, char** argv) {
  qemu_plugin_register_vcpu_tb_trans_cb(plugin, watch_block);
  qemu_plugin_register_vcpu_syscall_cb(plugin, answer);
  return 0;
}

/* NOLINTEND(misc-unused-parameters, performance-no-int-to-ptr) */
