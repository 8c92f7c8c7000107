/* The version of clBLAS whose interface anyblas provides.  SPDX-License-Identifier: Apache-2.0 */
#define clblasVersionMajor 2
#define clblasVersionMinor 12
#define clblasVersionPatch 0
