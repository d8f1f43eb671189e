// All that the portable core needs of a board. Nothing here may block.
#pragma once

#include <stdint.h>

namespace hal {

const uint8_t kSteppers = 6;
const uint8_t kServos = 8;
const uint16_t kTicksPerSecond = 20000;
const uint8_t kStopByte = '!', kPauseByte = '%';

void begin();
const char* board_name();
uint8_t pin_count();
uint32_t now_ms();

// The next byte from the host, or -1. A flood may lose bytes, but not a stop or a pause.
int16_t receive();
// False if there is no room yet.
bool try_send(uint8_t byte);

void make_output(uint8_t pin, bool level);
// Safe to call from an interrupt.
void write_pin(uint8_t pin, bool level);
// Waits as long as any driver needs STEP to stay high.
void hold_step_pulse();

// Sends this pulse every 20 ms until told otherwise. A width of 0 stops it.
void set_servo(uint8_t slot, uint8_t pin, uint16_t width_us);

// While on, motion::tick() is called kTicksPerSecond times a second, from an interrupt.
void set_ticking(bool on);

}  // namespace hal
