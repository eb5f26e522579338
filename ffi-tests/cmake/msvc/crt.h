/* What the tests' programs use of msvcrt.dll, and their entry point. */
#ifndef CRT_H
#define CRT_H

#include <stddef.h>

typedef struct file FILE;
#define snprintf _snprintf

FILE *fopen(const char *, const char *);
size_t fread(void *, size_t, size_t, FILE *);
int fclose(FILE *);
int printf(const char *, ...);
int _snprintf(char *, size_t, const char *, ...);
void *malloc(size_t);
void free(void *);
void exit(int);
void *memcpy(void *, const void *, size_t);

int main(void);
void start(void) { exit(main()); }

#endif
