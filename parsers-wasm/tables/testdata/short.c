// want: getopt -a -b= -1
#include <stdio.h>
#include <unistd.h>

int main(argc, argv)
int argc;
char **argv;
{
    const char *letters = "ab:1";
    while (getopt(argc, argv, letters) != -1)
        puts("option");
    return 0;
}
