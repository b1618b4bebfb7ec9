/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef WORK_H
#define WORK_H

/* Calls work() n times, with n at least 1, from the instruction labelled call_site. */
void make_calls(long n);
void work(void);
void last_act(void);

#endif
