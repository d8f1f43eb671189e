#include "board.h"

#include "hal.h"
#include "lines.h"
#include "motion.h"

namespace board {
namespace {

using lines::Words;
using motion::Target;

const char kVersions[] = " protocol=1 firmware=2 board=";
const uint16_t kUnasked = 0;
const uint8_t kQueueLength = 2, kMostSegments = 5, kMostWords = 24, kBytesPerPoll = 32;
const int32_t kLongestWaitMs = 1000, kLargestNumber = 99999999L;

enum Fault : uint8_t { kNone, kStopped, kPaused, kSilence };
const char* const kFaultNames[] = {"none", "stopped", "paused", "silence"};

// The first four are not errors. kDeferred means that the reply comes when the wait ends.
enum Answer : uint8_t {
  kOk, kIdentity, kStatus, kDeferred,
  kGarbled, kSession, kSequence, kSyntax, kBusy, kArmed, kUnarmed, kHalted, kFull, kRange
};
const char* const kErrorNames[] = {"garbled", "session", "sequence", "syntax", "busy",
                                   "armed",   "unarmed", "halted",   "full",   "range"};

struct Status {
  uint32_t done, ms;
  uint8_t queued;
  Fault fault;
};

struct Action {
  Target targets[kMostWords];
  uint8_t count;
};

lines::Reader reader;
lines::Writer writer;

bool in_session;
uint16_t last_number;
// Kept so that a command sent twice is answered twice and obeyed once.
Answer last_answer;
Status last_status;

// Not 0 only while armed.
uint16_t silence_ms;
uint32_t heard_ms;
Fault fault;

Action queue[kQueueLength];
uint8_t queued;
uint8_t segment_at;
uint32_t done;

uint32_t awaited, wait_began_ms;
uint16_t wait_ms;

Status status() { return {done, hal::now_ms(), queued, fault}; }

void write_identity() {
  writer.text(kVersions);
  writer.text(hal::board_name());
  writer.text(" pins=");
  writer.number(hal::pin_count());
}

void send(uint16_t number, Answer answer, const Status& now = Status()) {
  writer.begin(number);
  writer.text(answer < kGarbled ? " OK" : " ERR ");
  if (answer >= kGarbled) writer.text(kErrorNames[answer - kGarbled]);
  if (answer == kIdentity) write_identity();
  if (answer == kStatus) {
    writer.text(" done=");
    writer.number(now.done);
    writer.text(" queued=");
    writer.number(now.queued);
    writer.text(" fault=");
    writer.text(kFaultNames[now.fault]);
    writer.text(" ms=");
    writer.number(now.ms);
  }
  writer.end();
}

void end_wait() {
  if (last_answer != kDeferred) return;
  last_answer = kStatus;
  last_status = status();
  send(last_number, last_answer, last_status);
}

void end_wait_if_due() {
  if (done >= awaited || !queued || hal::now_ms() - wait_began_ms >= wait_ms) end_wait();
}

void begin_segment(uint8_t at) {
  segment_at = at;
  motion::begin(queue[0].targets + at);
}

void finish_segment() {
  uint8_t at = segment_at;
  while (queue[0].targets[at++].channel != motion::kSettle) {}
  if (at == queue[0].count) {
    done++;
    if (!--queued) return;
    queue[0] = queue[1];
    at = 0;
  }
  begin_segment(at);
}

void stop() {
  motion::stop();
  queued = 0;
  fault = kStopped;
  // Disarmed, because the motors are no longer where the host thinks.
  silence_ms = 0;
}

void pause(Fault why) {
  if (queued) queued = 1;
  if (fault == kNone) fault = why;
}

uint8_t read_channel(Words name) {
  const bool is_stepper = name.skip('m');
  if (!is_stepper && !name.skip('s')) return motion::kUnknown;
  for (uint8_t index = 0; index < (is_stepper ? hal::kSteppers : hal::kServos); index++) {
    const char digit[] = {static_cast<char>('0' + index), 0};
    if (name.is(digit)) return is_stepper ? index : hal::kSteppers + index;
  }
  return motion::kUnknown;
}

// Whether the words are exactly this many numbers, none of them negative.
bool read_numbers(Words words, int32_t* numbers, uint8_t count) {
  for (uint8_t index = 0; index < count; index++) {
    if (!words.next().number(0, kLargestNumber, numbers[index])) return false;
  }
  return words.done();
}

bool read_action(Words words, Action& action) {
  uint8_t segments = 0;
  bool settles = false;
  for (action.count = 0; !words.done(); action.count++) {
    if (action.count == kMostWords) return false;
    Words word = words.next();
    settles = word.skip('+');
    segments += settles;
    const uint8_t channel = settles ? motion::kSettle : read_channel(word.next('='));
    int32_t value;
    if (!(settles ? word.number(0, 65535L, value) : word.number(-32767, 32767, value))) return false;
    action.targets[action.count] = {channel, static_cast<int16_t>(value)};
  }
  return settles && segments <= kMostSegments;
}

Answer enqueue(Words words) {
  Action action;
  if (!read_action(words, action)) return kSyntax;
  if (fault != kNone) return kHalted;
  if (!silence_ms) return kUnarmed;
  if (queued == kQueueLength) return kFull;
  for (uint8_t at = 0; at < action.count; at++) {
    const bool starts_segment = at == 0 || action.targets[at - 1].channel == motion::kSettle;
    if (starts_segment && !motion::can_make(action.targets + at)) return kRange;
  }
  queue[queued++] = action;
  if (queued == 1) begin_segment(0);
  return kOk;
}

Answer begin_wait(Words words) {
  int32_t numbers[2];
  if (!read_numbers(words, numbers, 2) || numbers[1] > kLongestWaitMs) return kSyntax;
  awaited = numbers[0];
  wait_ms = numbers[1];
  wait_began_ms = hal::now_ms();
  return kDeferred;
}

Answer configure(Words words, bool is_stepper) {
  const uint8_t channel = read_channel(words.next());
  const uint8_t count = is_stepper ? motion::kStepperSettings : motion::kServoSettings;
  int32_t settings[motion::kStepperSettings];
  if (!read_numbers(words, settings, count)) return kSyntax;
  if (silence_ms) return kArmed;
  const auto apply = is_stepper ? motion::configure_stepper : motion::configure_servo;
  return apply(channel, settings) ? kOk : kRange;
}

Answer arm(Words words) {
  int32_t ms;
  if (!words.number(100, 60000L, ms)) return kSyntax;
  silence_ms = ms;
  done = 0;
  motion::switch_on();
  return kOk;
}

Answer dispatch(Words verb, Words words) {
  if (verb.is("MOVE")) return enqueue(words);
  if (verb.is("WAIT")) return begin_wait(words);
  if (queued) return kBusy;
  if (verb.is("STEPPER")) return configure(words, true);
  if (verb.is("SERVO")) return configure(words, false);
  if (verb.is("ARM")) return arm(words);
  if (!words.done()) return kSyntax;
  if (verb.is("HELLO")) {
    silence_ms = 0;
    motion::forget_configuration();
    return kIdentity;
  }
  if (verb.is("CLEAR")) {
    fault = kNone;
    return kOk;
  }
  if (!verb.is("RELEASE")) return kSyntax;
  silence_ms = 0;
  motion::switch_off();
  return kOk;
}

void handle_line(uint16_t number, Words words) {
  heard_ms = hal::now_ms();
  end_wait();
  const Words verb = words.next();
  if (verb.is("STATUS")) return send(number, kStatus, status());
  if (!verb.is("HELLO")) {
    if (!in_session) return send(number, kSession);
    if (number == last_number) return send(number, last_answer, last_status);
    if (number != last_number % 65535U + 1) return send(number, kSequence);
  }
  in_session = true;
  last_number = number;
  last_answer = dispatch(verb, words);
  if (last_answer != kDeferred) send(number, last_answer);
}

void receive(uint8_t byte) {
  if (byte == hal::kStopByte) return stop();
  if (byte == hal::kPauseByte) return pause(kPaused);
  const lines::Reader::Result result = reader.add(byte);
  if (result == lines::Reader::kGarbled) send(kUnasked, kGarbled);
  if (result == lines::Reader::kLine) handle_line(reader.number(), reader.words());
}

}  // namespace

void begin() {
  writer.begin(kUnasked);
  writer.text(" READY");
  write_identity();
  writer.end();
}

void poll() {
  // In small helpings, so that a flood of input cannot starve the motors.
  for (uint8_t count = 0; count < kBytesPerPoll; count++) {
    const int16_t byte = hal::receive();
    if (byte < 0) break;
    receive(byte);
    if (byte == '\n' || byte == hal::kStopByte) break;
  }
  if (queued && motion::poll()) finish_segment();
  if (queued && hal::now_ms() - heard_ms >= silence_ms) pause(kSilence);
  end_wait_if_due();
  writer.flush();
}

}  // namespace board
