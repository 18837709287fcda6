libmaxtwist_la_SOURCES += \
	input/blocks.c input/blocks.h \
	input/describe.h \
	input/document.c input/document.h \
	input/hmc.c \
	input/invert.c \
	input/keys.c input/keys.h \
	input/messages.c input/messages.h \
	input/quark.c \
	input/reader.c input/reader.h \
	input/review.c \
	input/run.c input/run.h \
	input/value.c input/value.h
