/* For the .c files of this folder only: its users have a COUNT_OF of their own. */
#ifndef JFR_COUNT_OF_H
#define JFR_COUNT_OF_H

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

#endif
