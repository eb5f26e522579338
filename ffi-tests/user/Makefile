# A user's firmware, with the SDK unpacked beside it.
CPU = -mcpu=cortex-m0plus
LDFLAGS = --specs=nano.specs -Wl,--gc-sections,--fatal-warnings @board.flags

CC = arm-none-eabi-gcc
CFLAGS = $(CPU) -Os -Wall -Wextra -Werror -MMD
LABELMETER_PROFILE = monitor
include labelmeter/labelmeter.mk

program.elf: main.c vectors.c
	$(CC) $(CFLAGS) $(LABELMETER_CFLAGS) $^ $(LABELMETER_LIBS) $(LDFLAGS) -o $@
