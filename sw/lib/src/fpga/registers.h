/* The registers of the AXI DMA 7.1 in simple mode (PG021) and of the AXI GPIO (PG144). */
#ifndef PYNQKEM_REGISTERS_H
#define PYNQKEM_REGISTERS_H

/* Each channel has the same registers, from its own offset. */
enum pqk_dma_channel { PQK_DMA_SEND = 0x00 /* MM2S */, PQK_DMA_RECEIVE = 0x30 /* S2MM */ };

enum pqk_dma_register {
  PQK_DMA_CONTROL = 0x00,
  PQK_DMA_STATUS = 0x04,
  PQK_DMA_ADDRESS = 0x18,
  PQK_DMA_ADDRESS_HIGH = 0x1C,
  PQK_DMA_LENGTH = 0x28 /* a write starts the transfer; S2MM then reads as the bytes received */
};

enum pqk_dma_control { PQK_DMA_RUN = 1 << 0, PQK_DMA_RESET = 1 << 2 };

enum pqk_dma_status {
  PQK_DMA_HALTED = 1 << 0,
  PQK_DMA_IDLE = 1 << 1, /* the last transfer has finished */
  PQK_DMA_INTERNAL_ERROR = 1 << 4,
  PQK_DMA_SLAVE_ERROR = 1 << 5,
  PQK_DMA_DECODE_ERROR = 1 << 6,
  PQK_DMA_COMPLETION_IRQ = 1 << 12,
  PQK_DMA_ERROR_IRQ = 1 << 14
};

enum { PQK_DMA_MAX_LENGTH = (1 << 26) - 1 };

enum { PQK_GPIO_DATA = 0x00, PQK_GPIO_ENGINE_RESET = 1 << 0 };

#endif
